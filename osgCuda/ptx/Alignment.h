#pragma once

#include "ptx/Graph.h"

namespace osgCuda::detail::ptx {

/// Follows the low zeros of integers, whatever the order of the instructions.
class Alignment
{
public:
    explicit Alignment(const Graph& graph);

    /// For an address whose base is a register or a number.
    bool isAligned(const Operand& address, std::size_t bytes) const
    {
        return ((onesOf(address.items[0]) | address.bits) & (bytes - 1)) == 0;
    }

private:
    /// The lowest bit that is set here is the lowest that any value may have.
    Bits onesOf(const Operand& leaf) const;
    Bits onesAfter(const Instruction& instruction) const;

    std::vector<Bits> _ones;
};

} // namespace osgCuda::detail::ptx
