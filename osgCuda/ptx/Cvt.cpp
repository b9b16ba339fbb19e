// cvt, with PTX's roundings and limits where GLSL has none.
#include "ptx/Writer.h"

#include <cmath>

namespace osgCuda::detail::ptx {
namespace {

std::string integerLiteral(Type type, Bits value)
{
    return fmt::format("{}({:#x}u{})", glslType(type), type.bits == 64 ? value : value & u32.mask(),
                       type.bits == 64 ? "l" : "");
}

Bits highestOf(Type type)
{
    return type.kind == Type::Signed ? type.mask() >> 1U : type.mask();
}

Bits lowestOf(Type type)
{
    return type.kind == Type::Signed ? ~highestOf(type) : 0;
}

std::string integerFromInteger(const Instruction& instruction, Type to, Type from, std::string value)
{
    if (instruction.has("sat") && highestOf(to) < highestOf(from))
        value = fmt::format("min({}, {})", value, integerLiteral(from, highestOf(to)));
    if (instruction.has("sat") && from.kind == Type::Signed && (to.kind != Type::Signed || to.bits < from.bits))
        value = fmt::format("max({}, {})", value, integerLiteral(from, lowestOf(to)));
    return to.bits == 64 ? fmt::format("{}({})", glslType({from.kind, 64}), value) : value;
}

/// Of `x`, which is whole unless the rounding is towards zero.
std::string integerFromFloat(const Writer& out, Type to, Type from)
{
    if (out.target.isNvidia && to.bits == 32 && from.bits <= 32)
        return "x";
    const bool isSigned = to.kind == Type::Signed;
    const double end = std::ldexp(1.0, static_cast<int>(to.bits) - (isSigned ? 1 : 0));
    const Bits ofNan = to.bits == 64 || from.bits == 64 ? Bits{1} << (to.bits - 1) : 0;
    const std::string inRange = to.bits < 64 || from.bits == 64 ? fmt::format("{}(x)", glslType(to))
                                : isSigned ? "(x < 0.0 ? -int64_t(longOfFloat(-x)) : int64_t(longOfFloat(x)))"
                                           : "longOfFloat(x)";
    return fmt::format("isnan(x) ? {} : x >= {:.1f} ? {} : x <= {:.1f} ? {} : {}", integerLiteral(to, ofNan), end,
                       integerLiteral(to, highestOf(to)), isSigned ? -end : 0, integerLiteral(to, lowestOf(to)),
                       inRange);
}

/// Of `x`.
std::string directedFloat(const Instruction& instruction, Type to, Type from)
{
    // A double holds each half of a long exactly.
    const bool isLong = from.isInteger() && from.bits == 64;
    const std::string value = "double(x)";
    const std::string error = isLong ? "errorOfSum(double(x >> 32 << 32), double(uint(x)))" : "0.0lf";
    const char* rounding = roundingOf(instruction);
    if (to.bits == 16)
        return fmt::format("directedHalf({}, {})", value, rounding);
    return fmt::format("{}({}, {}, {})", to.bits == 64 ? "directed" : "narrowed", value, error, rounding);
}

} // namespace

const char* roundingOf(const Instruction& instruction)
{
    return instruction.has("rm") ? "-1" : instruction.has("rp") ? "1" : "0";
}

void writeConversion(Writer& out)
{
    const Instruction& instruction = *out.at;
    out.allow({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi", "ftz", "sat"});
    if (instruction.types.size() != 2 || instruction.types[0].bits == 1 || instruction.type().bits == 1)
        out.decline();
    const Type to = instruction.types[0];
    const Type from = instruction.types[1];
    const Operand& result = out.operand(0);
    std::string value = out.read(out.operand(1), from);
    if (to.kind == Type::HalfPair && instruction.has("rn"))
        return out.write(result, u32,
                         fmt::format("halfBits({}) << 16 | halfBits({})", value, out.read(out.operand(2), f32)));
    if (to.isInteger() && from.isInteger())
        return out.write(result, to, integerFromInteger(instruction, to, from, value));

    const bool directed = instruction.has("rz") || instruction.has("rm") || instruction.has("rp");
    for (const auto& [modifier, function] : {std::pair("rni", "roundEven"), std::pair("rmi", "floor"),
                                             std::pair("rpi", "ceil"), std::pair("rzi", to.isInteger() ? "" : "trunc")})
        if (instruction.has(modifier))
            value = fmt::format("{}({})", function, value);
    out.line("{{ precise {} x = {};", glslType(from), value);
    value = to.isInteger() ? integerFromFloat(out, to, from) : directed ? directedFloat(instruction, to, from) : "x";
    if (to.isFloating() && instruction.has("sat"))
        value = fmt::format("saturated({}({}))", glslType(to), value);
    out.write(result, to, value);
    if (instruction.name() == "cvt.rn.f32.s32" && result.kind == Operand::Register &&
        out.ranges.isSetOnce(result.index)) {
        out.wholeFloats.insert(result.index);
        out.floors.insert(result.index);
        out.line("i{} = x;", result.index);
    }
    out.line("}}");
}

} // namespace osgCuda::detail::ptx
