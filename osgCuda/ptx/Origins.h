#pragma once

#include "ptx/Graph.h"

namespace osgCuda::detail::ptx {

/// Follows pointers and handles from the arguments to where they are used, whatever the order of the instructions.
class Origins
{
public:
    explicit Origins(const Graph& graph);

    /// The regions that an instruction's address or handle may lead to. Nothing if it comes only out of a buffer or
    /// variable, where another launch may have left it.
    std::optional<std::vector<unsigned>> regionsOf(const Instruction& instruction, const Operand& address) const;
    /// The same in any state space, and nothing if it may come out of memory at all.
    std::optional<std::vector<unsigned>> allRegionsOf(const Operand& leaf) const;

private:
    using Set = Bits; ///< A bit for each region, and one for "out of memory that outlasts the launch".

    Set setOf(const Operand& leaf) const;

    /// For each register, and last for all of local and shared memory.
    std::vector<Set> _sets;
};

} // namespace osgCuda::detail::ptx
