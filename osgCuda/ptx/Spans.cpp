// Unrolled code reaches many neighbours from one register, and checking each would cost more than the access. So a
// span of such code is written twice: unchecked for where all are inside, and as usual for where they are not.
#include "ptx/Access.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::size_t longestSpan = 200;
constexpr std::size_t fewestNeighbours = 3;
constexpr std::int64_t farthestNeighbour = 1 << 20;

/// What neighbours have in common.
struct Anchor
{
    std::size_t base; ///< A register.
    std::size_t bytes;
    unsigned region;
    std::int64_t phase; ///< Their offset, modulo `bytes`.
    bool inWindow;

    auto tied() const { return std::tie(base, bytes, region, phase, inWindow); }
    bool operator<(const Anchor& other) const { return tied() < other.tied(); }
};

struct Neighbour
{
    std::size_t position;
    std::int64_t offset;
};

using Groups = std::map<Anchor, std::vector<Neighbour>>;

/// For a load or store that needs a check, of one region.
std::optional<std::pair<Anchor, std::int64_t>> anchorOf(const Writer& out, const Instruction& instruction)
{
    const bool loads = instruction.opcode == "ld";
    if ((!loads && instruction.opcode != "st") || instruction.operands.size() != 2)
        return std::nullopt;
    const Operand& address = instruction.operands[loads ? 1 : 0];
    const std::size_t bytes = instruction.operands[loads ? 0 : 1].elements().size() * instruction.type().bits / 8;
    const auto offset = static_cast<std::int64_t>(address.bits);
    if (address.kind != Operand::Address || address.items[0].kind != Operand::Register || bytes == 0 ||
        offset < -farthestNeighbour || offset > farthestNeighbour)
        return std::nullopt;
    const std::vector<unsigned> regions = out.origins.regionsOf(instruction, address).value_or(std::vector<unsigned>{});
    const bool inWindow = windowOf(instruction).has_value();
    if (regions.size() != 1 || sizeOf(out, regions[0]).empty() ||
        isSurelyInside(out, address, bytes, regions[0], inWindow))
        return std::nullopt;
    return std::pair(
        Anchor{address.items[0].index, bytes, regions[0], offset & static_cast<std::int64_t>(bytes - 1), inWindow},
        offset);
}

/// The groups of the span that starts at `first`, which ends with the last neighbour of that instruction.
Groups groupsFrom(const Writer& out, const std::vector<Instruction>& code, std::size_t first)
{
    const auto leader = anchorOf(out, code[first]);
    if (!leader)
        return {};
    Groups groups;
    std::set<std::size_t> written;
    for (std::size_t i = first; i < std::min(first + longestSpan, code.size()); ++i) {
        if (const auto anchor = anchorOf(out, code[i]); anchor && written.count(anchor->first.base) == 0)
            groups[anchor->first].push_back({i, anchor->second});
        if (code[i].hasResult())
            forEachLeaf(code[i].operands[0], [&](const Operand& leaf) { written.insert(leaf.index); });
    }
    if (groups[leader->first].size() < fewestNeighbours)
        return {};
    const std::size_t last = groups[leader->first].back().position;
    for (auto it = groups.begin(); it != groups.end();) {
        while (!it->second.empty() && it->second.back().position > last)
            it->second.pop_back();
        it = it->second.size() < fewestNeighbours ? groups.erase(it) : std::next(it);
    }
    return groups;
}

/// Declares where each group starts, and returns the condition that all are inside.
std::string checkGroups(Writer& out, const std::vector<Instruction>& code, const Groups& groups)
{
    std::vector<std::string> conditions;
    for (const auto& [anchor, neighbours] : groups) {
        const auto [low, high] =
            std::minmax_element(neighbours.begin(), neighbours.end(),
                                [](const Neighbour& a, const Neighbour& b) { return a.offset < b.offset; });
        const Type type = anchor.inWindow ? u32 : u64;
        const auto bytes = static_cast<std::int64_t>(anchor.bytes);
        const std::string start = fmt::format("start{}", conditions.size());
        out.line(
            "{} {} = {} + {};", glslType(type), start, out.read(Operand::reg(anchor.base), type),
            out.read(Operand::number(static_cast<Bits>(low->offset) - (anchor.inWindow ? 0 : baseOf(anchor.region))),
                     type));
        conditions.push_back(fmt::format("{0} < {1}({2}) && uint({0}) + {3}u <= {2} && uint({0}) % {4}u == 0u", start,
                                         glslType(type), sizeOf(out, anchor.region), high->offset - low->offset + bytes,
                                         bytes));
        for (const Neighbour& each : neighbours)
            out.checkedIndices[&code[each.position]] =
                fmt::format("uint({}) / {}u + {}u", start, bytes, (each.offset - low->offset) / bytes);
    }
    return fmt::format("{}", fmt::join(conditions, " && "));
}

} // namespace

void writeSpans(Writer& out, const std::vector<Instruction>& code, void (*writeInstruction)(Writer&))
{
    for (std::size_t first = 0, last = 0; first < code.size(); first = ++last) {
        const auto writeSpan = [&] {
            for (std::size_t i = first; i <= last; ++i) {
                out.at = &code[i];
                writeInstruction(out);
            }
        };
        const Groups groups = groupsFrom(out, code, first);
        for (const auto& [anchor, neighbours] : groups)
            last = std::max(last, neighbours.back().position);
        if (groups.empty()) {
            writeSpan();
            continue;
        }
        out.at = &code[first];
        out.line("{{");
        out.line("if ({}) {{", checkGroups(out, code, groups));
        writeSpan();
        out.checkedIndices.clear();
        out.line("}} else {{");
        writeSpan();
        out.line("}} }}");
    }
}

} // namespace osgCuda::detail::ptx
