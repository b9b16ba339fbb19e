// Unrolled code reaches many neighbours from one register, and checking each would cost more than the access. So a
// span of such code is written twice: unchecked for where all are inside, and as usual for where they are not.
#pragma once

#include "ptx/Module.h"

#include <functional>

namespace osgCuda::detail::ptx {

/// Loads or stores of one width, at different offsets from one register.
struct Neighbours
{
    std::vector<std::size_t> positions; ///< In the code, in order.
    std::size_t bytes = 0;              ///< Of each.
    std::int64_t low = INT64_MAX;
    std::int64_t high = INT64_MIN;

    std::size_t extent() const { return static_cast<std::size_t>(high - low) + bytes; }
};

/// The one region of an access that needs a check; nothing for any other.
using RegionOf = std::function<std::optional<unsigned>(const Instruction&, const Operand& address, std::size_t bytes)>;

/// Those of the span that starts at `first`, which ends before `end` with the last neighbour of that instruction.
std::vector<Neighbours> neighboursFrom(const std::vector<Instruction>& code, std::size_t first, std::size_t end,
                                       const RegionOf& regionOf);

constexpr std::size_t longestSpan = 200;

} // namespace osgCuda::detail::ptx
