// The code of a block as GLSL, with one check for each group of neighbours.
#include "ptx/Access.h"
#include "ptx/Neighbours.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

/// Declares where each group starts, and returns the condition that all are inside.
std::string checkGroups(Writer& out, const std::vector<Instruction>& code, const std::vector<Neighbours>& groups,
                        const RegionOf& regionOf)
{
    std::vector<std::string> conditions;
    for (const Neighbours& group : groups) {
        const Instruction& leader = code[group.positions[0]];
        const unsigned region = regionOf(leader, *leader.address(), group.bytes).value_or(ReportRegion);
        const bool inWindow = windowOf(leader).has_value();
        const Type type = inWindow || out.specialization.wrapsAround ? u32 : u64;
        const std::string start = fmt::format("start{}", conditions.size());
        out.line("{} {} = {} + {};", glslType(type), start, out.read(leader.address()->items[0], type),
                 out.read(Operand::number(static_cast<Bits>(group.low) - (inWindow ? 0 : baseOf(region))), type));
        conditions.push_back(fmt::format("{0} < {1}({2}) && uint({0}) + {3}u <= {2} && uint({0}) % {4}u == 0u", start,
                                         glslType(type), sizeOf(out, region), group.extent(), group.bytes));
        for (const std::size_t position : group.positions)
            out.checkedIndices[&code[position]] =
                fmt::format("uint({}) / {}u + {}u", start, group.bytes,
                            (code[position].address()->bits - static_cast<Bits>(group.low)) / group.bytes);
    }
    return fmt::format("{}", fmt::join(conditions, " && "));
}

} // namespace

void writeSpans(Writer& out, const std::vector<Instruction>& code, void (*writeInstruction)(Writer&))
{
    const RegionOf regionOf = [&](const Instruction& instruction, const Operand& address, std::size_t bytes) {
        const auto regions = out.origins.regionsOf(instruction, address).value_or(std::vector<unsigned>{});
        const bool needsCheck = regions.size() == 1 && !sizeOf(out, regions[0]).empty() &&
                                !isSurelyInside(out, address, bytes, regions[0], windowOf(instruction).has_value());
        return needsCheck ? std::optional(regions[0]) : std::nullopt;
    };
    for (std::size_t first = 0, last = 0; first < code.size(); first = ++last) {
        const auto writeSpan = [&] {
            for (std::size_t i = first; i <= last; ++i) {
                out.at = &code[i];
                writeInstruction(out);
            }
        };
        const std::vector<Neighbours> groups = neighboursFrom(code, first, code.size(), regionOf);
        for (const Neighbours& group : groups)
            last = std::max(last, group.positions.back());
        if (groups.empty()) {
            writeSpan();
            continue;
        }
        out.at = &code[first];
        out.line("{{");
        out.line("if ({}) {{", checkGroups(out, code, groups, regionOf));
        writeSpan();
        out.checkedIndices.clear();
        out.line("}} else {{");
        writeSpan();
        out.line("}} }}");
    }
}

} // namespace osgCuda::detail::ptx
