// setp and set.
#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {
namespace {

std::string compared(Writer& out, int lane)
{
    static const std::map<std::string, const char*> relations{
        {"eq", "{0} == {1}"}, {"ne", "{0} != {1}"}, {"lt", "{0} < {1}"}, {"le", "{0} <= {1}"},
        {"gt", "{0} > {1}"},  {"ge", "{0} >= {1}"}, {"lo", "{0} < {1}"}, {"ls", "{0} <= {1}"},
        {"hi", "{0} > {1}"},  {"hs", "{0} >= {1}"}, {"nan", "false"},    {"num", "true"}};
    const Type type = out.at->type();
    std::string name = out.at->modifiers.empty() ? "" : out.at->modifiers[0];
    const bool unordered = type.isFloating() && (name == "nan" || (name.size() == 3 && name[2] == 'u'));
    name.resize(unordered && name != "nan" ? 2 : name.size());
    if (relations.count(name) == 0 || type.bits == 1)
        out.decline();

    // Drivers turn !(a < b) into a >= b, so NaN is asked for by name.
    std::string pattern = relations.at(name);
    const std::string anyNan = out.operand(2).kind == Operand::Number && out.operand(2).bits == 0
                                   ? "isnan({0})"
                                   : "(isnan({0}) || isnan({1}))";
    // NVIDIA branches for each isnan(). The opposite relation is compared with a zero that it cannot see through.
    static const std::map<std::string, const char*> opposites{
        {"lt", ">="}, {"le", ">"}, {"gt", "<="}, {"ge", "<"}, {"ne", "=="}};
    if (unordered && out.target.isNvidia && opposites.count(name) > 0)
        pattern = fmt::format("uint({{0}} {} {{1}}) == U[{}].w", opposites.at(name), unsigned{FirstBlockRow});
    else if (unordered)
        pattern += " || " + anyNan;
    else if (type.isFloating() && (name == "ne" || name == "num" || out.negates))
        pattern += " && !" + anyNan;
    return fmt::format(fmt::runtime("(" + pattern + ")"), out.read(out.operand(1), type, lane),
                       out.read(out.operand(2), type, lane));
}

std::string combined(Writer& out, const std::string& truth)
{
    for (const auto& [name, sign] : {std::pair("and", "&&"), std::pair("or", "||"), std::pair("xor", "!=")})
        if (out.at->has(name))
            return fmt::format("({} {} {})", truth, sign, out.read(out.operand(3), pred));
    return truth;
}

} // namespace

void writeComparison(Writer& out)
{
    const bool pair = out.at->type().kind == Type::HalfPair;
    const std::vector<Operand> results = out.operand(0).elements();
    const std::string first = combined(out, compared(out, 0));
    if (out.at->opcode == "setp" && results.size() == 1)
        return out.write(results[0], pred, first);

    const std::string second = combined(out, pair ? compared(out, 1) : "!" + compared(out, 0));
    if (out.at->opcode == "setp" && results.size() == 2) {
        out.line("{{ precise bvec2 p = bvec2({}, {});", first, second);
        out.write(results[0], pred, "p.x");
        out.write(results[1], pred, "p.y");
        return out.line("}}");
    }
    const Type type = out.at->types[0];
    if (pair)
        out.write(out.operand(0), u32,
                  fmt::format("(uint({}) | uint({}) << 16) * {}u", first, second, type.isFloating() ? 0x3c00 : 0xffff));
    else
        out.write(out.operand(0), type, fmt::format("{} ? {} : 0", first, type.isFloating() ? 1 : -1));
}

} // namespace osgCuda::detail::ptx
