#pragma once

#include "ptx/Alignment.h"

namespace osgCuda::detail::ptx {

/// Bounds the integers that follow from constants and a thread's place in its block. Most addresses of shared memory
/// are such, and a check would cost more than their access.
class Ranges : public Alignment
{
public:
    Ranges(const Graph& graph, const Specialization& specialization);

    /// Whether an access of `bytes` is always aligned, and inside the `size` bytes from `start`.
    bool isInside(const Operand& address, std::size_t bytes, Bits start, std::size_t size) const;

    /// Whether one instruction alone writes the register, before any reads it.
    bool isSetOnce(std::size_t index) const { return _writes[index] == 1; }

private:
    struct Range
    {
        std::int64_t low;
        std::int64_t high;
    };

    std::optional<Range> rangeOf(const Operand& leaf, unsigned width) const;
    std::optional<Range> evaluate(const Instruction& instruction) const;

    std::array<unsigned, 3> _block;
    std::vector<int> _writes;
    std::vector<std::optional<Range>> _ranges;
};

} // namespace osgCuda::detail::ptx
