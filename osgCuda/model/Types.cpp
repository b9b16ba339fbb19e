#include "model/Types.h"

#include "base/Errors.h"

#include <osgCuda/kernels/Texel.h>

#include <array>
#include <cstdint>
#include <limits>

namespace osgCuda::detail {
namespace {

struct ScalarInfo
{
    const char* name;   // in files
    const char* cuda;   // in source
    const char* vector; // in source, before the count of lanes
    std::size_t bytes;
};

// In the order of Scalar.
constexpr std::array<ScalarInfo, 13> scalars{{{"", "", "", 0},
                                              {"bool", "bool", "", 1},
                                              {"char", "signed char", "char", 1},
                                              {"uchar", "unsigned char", "uchar", 1},
                                              {"short", "short", "short", 2},
                                              {"ushort", "unsigned short", "ushort", 2},
                                              {"int", "int", "int", 4},
                                              {"uint", "unsigned", "uint", 4},
                                              {"int64", "long long", "", 8},
                                              {"uint64", "unsigned long long", "", 8},
                                              {"half", "__half", "", 2},
                                              {"float", "float", "float", 4},
                                              {"double", "double", "double", 8}}};

const ScalarInfo& infoOf(Scalar scalar)
{
    return scalars.at(static_cast<std::size_t>(scalar));
}

/// Calls `use` with a value of the host's type for `scalar`, which is not Half.
template <class Use> auto withHostType(Scalar scalar, Use use)
{
    switch (scalar) {
    case Scalar::Bool: return use(bool{});
    case Scalar::Int8: return use(std::int8_t{});
    case Scalar::Uint8: return use(std::uint8_t{});
    case Scalar::Int16: return use(std::int16_t{});
    case Scalar::Uint16: return use(std::uint16_t{});
    case Scalar::Int32: return use(std::int32_t{});
    case Scalar::Uint32: return use(std::uint32_t{});
    case Scalar::Int64: return use(std::int64_t{});
    case Scalar::Uint64: return use(std::uint64_t{});
    case Scalar::Float: return use(float{});
    default: return use(double{});
    }
}

} // namespace

Type numberType(Scalar scalar, unsigned lanes)
{
    return {TypeKind::Number, scalar, lanes, infoOf(scalar).bytes * lanes};
}

Type storedType(Format format)
{
    const Element element = format.element;
    const auto lanes = static_cast<unsigned>(storedChannels(format.layout));
    if (element == Element::Float)
        return numberType(Scalar::Float, lanes);
    switch (elementBytes(element)) {
    case 1: return numberType(isSigned(element) ? Scalar::Int8 : Scalar::Uint8, lanes);
    case 2: return numberType(isSigned(element) ? Scalar::Int16 : Scalar::Uint16, lanes);
    default: return numberType(isSigned(element) ? Scalar::Int32 : Scalar::Uint32, lanes);
    }
}

std::string numberTypeName(const Type& type)
{
    return type.lanes == 1 ? infoOf(type.scalar).name : fmt::format("{}{}", infoOf(type.scalar).vector, type.lanes);
}

std::optional<Type> parseNumberType(const std::string& name)
{
    for (std::size_t i = 1; i < scalars.size(); ++i) {
        const ScalarInfo& info = scalars.at(i);
        if (name == info.name)
            return numberType(static_cast<Scalar>(i));
        for (unsigned lanes = 2; lanes <= 4 && *info.vector != 0; ++lanes)
            if (name == info.vector + std::to_string(lanes))
                return numberType(static_cast<Scalar>(i), lanes);
    }
    return std::nullopt;
}

std::string typeName(const Type& type)
{
    switch (type.kind) {
    case TypeKind::Input: return type.lanes == 3 ? "osgCuda::InputVolume" : "osgCuda::Input";
    case TypeKind::Output: return type.lanes == 3 ? "osgCuda::OutputVolume" : "osgCuda::Output";
    case TypeKind::Buffer:
        return fmt::format("osgCuda::Buffer<{}>", typeName({TypeKind::Number, type.scalar, type.lanes, type.bytes}));
    case TypeKind::Matrix: return "osgCuda::Matrix";
    case TypeKind::Surface: return "surface<void, 2>";
    case TypeKind::OtherTexture: return "a reference";
    case TypeKind::Texture1d:
    case TypeKind::Texture2d:
        return fmt::format("texture<{}, {}>", typeName(numberType(type.scalar, type.lanes)),
                           type.kind == TypeKind::Texture1d ? 1 : 2);
    default: break;
    }
    const char* star = type.kind == TypeKind::Pointer ? "*" : "";
    if (type.scalar == Scalar::None)
        return type.bytes == 0 ? fmt::format("void{}", star)
                               : fmt::format("(a struct of {} bytes){}", type.bytes, star);
    const ScalarInfo& info = infoOf(type.scalar);
    return type.lanes == 1 ? fmt::format("{}{}", info.cuda, star)
                           : fmt::format("{}{}{}", *info.vector != 0 ? info.vector : info.name, type.lanes, star);
}

bool isFloating(Scalar scalar)
{
    return scalar >= Scalar::Half;
}

Signature parseSignature(const std::string& symbol)
{
    // The ABI mangles each code as "Ly<decimal>E", and never abbreviates a literal.
    Signature signature;
    for (std::size_t at = symbol.find("Ly"); at != std::string::npos; at = symbol.find("Ly", at + 2)) {
        const unsigned long long code = std::stoull(symbol.substr(at + 2));
        signature.push_back({static_cast<TypeKind>(code & 0xffU), static_cast<Scalar>(code >> 8U & 0xffU),
                             static_cast<unsigned>(code >> 16U & 0xffU), static_cast<std::size_t>(code >> 24U)});
    }
    return signature;
}

bool storeNumber(double number, Scalar scalar, void* to)
{
    if (scalar == Scalar::Half)
        return storeNumber(floatToHalf(static_cast<float>(number)), Scalar::Uint16, to);
    return withHostType(scalar, [&](auto value) {
        using Limits = std::numeric_limits<decltype(value)>;
        if (Limits::is_integer && !(number == std::floor(number) && number >= static_cast<double>(Limits::lowest()) &&
                                    number < std::ldexp(1.0, Limits::digits)))
            return false;
        value = static_cast<decltype(value)>(number);
        std::memcpy(to, &value, sizeof value);
        return true;
    });
}

double loadNumber(Scalar scalar, const void* from)
{
    if (scalar == Scalar::Half)
        return halfToFloat(static_cast<unsigned>(loadNumber(Scalar::Uint16, from)));
    return withHostType(scalar, [&](auto value) {
        std::memcpy(&value, from, sizeof value);
        return static_cast<double>(value);
    });
}

} // namespace osgCuda::detail
