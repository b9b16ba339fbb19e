#pragma once

#include <string>

namespace osgCuda::detail {

/// A shared library that is loaded from memory: each gets its own variables, and no folder needs to allow execution.
class LoadedCode
{
public:
    /// Throws Error.
    explicit LoadedCode(const std::string& bytes);
    LoadedCode(const LoadedCode&) = delete;
    LoadedCode& operator=(const LoadedCode&) = delete;
    ~LoadedCode();

    /// Null if it has no such symbol.
    const void* find(const char* name) const;

private:
    std::string path() const;

    int _file;
    void* _library = nullptr;
};

} // namespace osgCuda::detail
