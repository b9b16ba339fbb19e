#pragma once

#include "ptx/Alignment.h"
#include "ptx/Origins.h"

namespace osgCuda::detail::ptx {

/// What an address or handle is derived from.
struct Root
{
    enum Kind { Argument, Shared, Local, Global, Constant, Parameter };
    Kind kind;
    std::string name = {};
    std::size_t bytes = 0; ///< 0 for an Argument, and for dynamic shared memory.
    std::size_t alignment = 1;
    std::size_t row = 0; ///< Of an Argument: its place among the kernel's `words`.
};

/// Eight bytes of a kernel's arguments.
struct ArgumentWord
{
    std::size_t parameter;
    std::size_t offset;

    bool operator==(const ArgumentWord& other) const { return parameter == other.parameter && offset == other.offset; }
};

/// Origins for a function as it is written, with its own variables and no call inlined.
class Roots
{
public:
    /// Its roots are added to `all`.
    Roots(const Module& module, const Function& function, std::vector<Root>& all);

    /// Indices into `all`. None if it cannot be followed.
    std::vector<unsigned> of(const Operand& leaf) const;
    bool isAligned(const Operand& address, std::size_t bytes) const
    {
        return address.items[0].kind == Operand::Register && _alignment.isAligned(address, bytes);
    }
    const std::vector<ArgumentWord>& words() const { return _words; }

private:
    Graph withRootsAsRegions(const Module& module, const Function& function, std::vector<Root>& all);

    std::size_t _first;
    std::map<std::string, unsigned> _regions; ///< By the root's name.
    std::vector<ArgumentWord> _words;
    Graph _graph;
    Origins _origins{_graph};
    Alignment _alignment{_graph};
};

} // namespace osgCuda::detail::ptx
