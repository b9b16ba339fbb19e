#pragma once

#include "ptx/Writer.h"

#include <functional>

namespace osgCuda::detail::ptx {

/// In bytes, as GLSL. Empty for what is no memory.
std::string sizeOf(const Writer& out, unsigned region);
bool isSurelyInside(const Writer& out, const Operand& address, std::size_t bytes, unsigned region, bool inWindow);

/// One load, store or atomic, which reaches a region only where it is aligned and inside.
class Access
{
public:
    /// Opens a GLSL scope, which the caller closes. Throws Error.
    Access(Writer& out, const Operand& address, std::size_t bytes, bool writes);

    /// Calls `write` for each region that it may reach, to write the code for there. That code has the index `i`, in
    /// units of the access. Anywhere else the shader reports.
    void forEachRegion(const std::function<void(unsigned region)>& write);
    /// Leaves the bytes in the uvec4 `v`.
    void load();
    /// Takes them from there.
    void store();

private:
    std::string index() const;
    /// Empty if it always holds.
    std::string conditionFor(unsigned region) const;

    Writer& _out;
    const Operand& _address;
    std::size_t _bytes;
    bool _writes;
    bool _inWindow;
    std::vector<unsigned> _regions;
};

} // namespace osgCuda::detail::ptx
