#include "ptx/Neighbours.h"

#include "ptx/Regions.h"

#include <algorithm>
#include <set>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::size_t fewestNeighbours = 3;
constexpr std::int64_t farthestNeighbour = 1 << 20;

/// What neighbours have in common: the register, bytes and region, the offset modulo the bytes, and a window or none.
using Anchor = std::tuple<std::size_t, std::size_t, unsigned, Bits, bool>;

std::optional<Anchor> anchorOf(const Instruction& instruction, const RegionOf& regionOf)
{
    const Operand* address = instruction.address();
    if ((instruction.opcode != "ld" && instruction.opcode != "st") || instruction.operands.size() != 2 ||
        address == nullptr || address->items[0].kind != Operand::Register ||
        address->bits + farthestNeighbour > 2 * farthestNeighbour)
        return std::nullopt;
    const std::size_t bytes = instruction.bytesMoved();
    const std::optional<unsigned> region = bytes > 0 ? regionOf(instruction, *address, bytes) : std::nullopt;
    if (!region)
        return std::nullopt;
    return Anchor{address->items[0].index, bytes, *region, address->bits & (bytes - 1),
                  windowOf(instruction).has_value()};
}

} // namespace

std::vector<Neighbours> neighboursFrom(const std::vector<Instruction>& code, std::size_t first, std::size_t end,
                                       const RegionOf& regionOf)
{
    const std::optional<Anchor> leader = anchorOf(code[first], regionOf);
    if (!leader)
        return {};
    std::map<Anchor, std::vector<std::size_t>> groups;
    std::set<std::size_t> written;
    for (std::size_t i = first; i < std::min(first + longestSpan, end); ++i) {
        if (const auto anchor = anchorOf(code[i], regionOf); anchor && written.count(std::get<0>(*anchor)) == 0)
            groups[*anchor].push_back(i);
        if (code[i].hasResult())
            forEachLeaf(code[i].operands[0], [&](const Operand& leaf) { written.insert(leaf.index); });
    }
    if (groups[*leader].size() < fewestNeighbours)
        return {};
    const std::size_t last = groups[*leader].back();
    std::vector<Neighbours> found;
    for (auto& [anchor, positions] : groups) {
        positions.erase(std::upper_bound(positions.begin(), positions.end(), last), positions.end());
        if (positions.size() < fewestNeighbours)
            continue;
        Neighbours& group = found.emplace_back(Neighbours{positions, std::get<1>(anchor)});
        for (const std::size_t position : positions) {
            const auto offset = static_cast<std::int64_t>(code[position].address()->bits);
            group.low = std::min(group.low, offset);
            group.high = std::max(group.high, offset);
        }
    }
    return found;
}

} // namespace osgCuda::detail::ptx
