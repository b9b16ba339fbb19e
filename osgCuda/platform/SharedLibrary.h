#pragma once

#include "base/Errors.h"

#include <filesystem>
#include <memory>
#include <vector>

// Expands first, since cuda.h renames many functions to their _v2.
#define OSGCUDA_SYMBOL_NAME(function) OSGCUDA_QUOTE(function)
#define OSGCUDA_QUOTE(name) #name

/// A member that is named like a library's function and points to it, in a class derived from SharedLibrary.
#define OSGCUDA_IMPORT(function)                                                                                       \
    decltype(&::function) function /* NOLINT(bugprone-macro-parentheses): a declaration. */ =                          \
        symbol<decltype(&::function)>(OSGCUDA_SYMBOL_NAME(function))

namespace boost::dll {
class shared_library;
}

namespace osgCuda::detail {

/// Where this library's own file is.
std::filesystem::path ownFolder();

/// A library that is loaded when first needed, so that programs start without it. It is never unloaded.
class SharedLibrary
{
public:
    /// Takes the first of `files` that loads. Throws Error, with `missing` as the cause.
    SharedLibrary(const std::vector<std::string>& files, const char* missing);

    std::filesystem::path file() const;

    template <class Function> Function optionalSymbol(const char* name) const
    {
        return reinterpret_cast<Function>(find(name));
    }

    template <class Function> Function symbol(const char* name) const
    {
        const auto function = optionalSymbol<Function>(name);
        if (function == nullptr)
            fail("the NVIDIA driver or CUDA library is too old: it lacks {}", name);
        return function;
    }

private:
    void* find(const char* name) const;

    std::shared_ptr<boost::dll::shared_library> _library;
};

} // namespace osgCuda::detail
