#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

    using Block = std::pair<std::uintptr_t, std::size_t>; ///< A start, and bytes.
    std::uintptr_t base() const { return _base; }
    /// The segments that cannot be written.
    const std::vector<Block>& constants() const { return _constants; }
    /// This thread's, once it has used any.
    Block threadData() const;

private:
    std::string path() const;

    int _file;
    void* _library = nullptr;
    std::uintptr_t _base = 0;
    std::vector<Block> _constants;
    std::size_t _threadBytes = 0;
};

} // namespace osgCuda::detail
