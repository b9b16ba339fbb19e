#include "model/Format.h"

#include "base/Errors.h"
#include "base/Suggestions.h"

#include <osgDB/FileNameUtils>

#include <array>

namespace osgCuda::detail {
namespace {

// In the order of the enumerations.
constexpr std::array<const char*, 8> layoutNames{"r",  "luminance",       "alpha", "intensity",
                                                 "rg", "luminance_alpha", "rgb",   "rgba"};
constexpr std::array<const char*, 13> elementNames{"8",   "8_snorm", "8",   "8ui", "8i",   "16", "16_snorm",
                                                   "16f", "16ui",    "16i", "32f", "32ui", "32i"};

} // namespace

std::string sizeName(const Shape& shape)
{
    return fmt::format(shape.isFlat() ? "{}x{}" : "{}x{}x{}", shape.width, shape.height, shape.depth);
}

const char* kindName(ImageKind kind)
{
    return std::array{"a 2D image", "a volume", "an array", "a cube map"}.at(static_cast<std::size_t>(kind));
}

std::string formatName(Format format)
{
    if (format.element == Element::Srgb8)
        return format.layout == Layout::RGB ? "srgb8" : "srgb8_alpha8";
    const std::string element = elementNames.at(static_cast<std::size_t>(format.element));
    if (format.layout == Layout::LuminanceAlpha && (element == "8" || element == "16"))
        return "luminance" + element + "_alpha" + element;
    return layoutNames.at(static_cast<std::size_t>(format.layout)) + element;
}

Format parseFormat(const std::string& name, const Origin& origin)
{
    std::string wanted = osgDB::convertToLowerCase(name);
    if (wanted.rfind("gl_", 0) == 0)
        wanted.erase(0, 3);
    std::vector<std::string> names;
    // RGBA comes first, since every sRGB layout but RGB has its name.
    for (std::size_t layout = layoutNames.size(); layout-- > 0;)
        for (std::size_t element = 0; element < elementNames.size(); ++element) {
            const Format format{static_cast<Element>(element), static_cast<Layout>(layout)};
            if (names.emplace_back(formatName(format)) == wanted)
                return format;
        }
    const std::optional<std::string> meant = nearest(wanted, names);
    refuse(origin, "unknown format '{}'; {}ormats have GL's names, such as r8, rg16, rgba8, rgba16f, r32f or r8ui",
           name, meant ? "did you mean '" + *meant + "'? F" : "f");
}

Format parseSceneFormat(const std::string& name, const Origin& origin)
{
    const auto [element, layout] = parseFormat(name, origin);
    const bool colours = layout == Layout::R || layout == Layout::RG || layout == Layout::RGB || layout == Layout::RGBA;
    if (!colours || !(isFloat(element) || element == Element::Unorm8 || element == Element::Unorm16))
        refuse(origin, "a scene cannot be rendered into {}; use r, rg, rgb or rgba with 8, 16, 16f or 32f", name);
    return {element, layout};
}

PixelBits repeated(PixelBits bits, std::size_t size)
{
    auto* bytes = reinterpret_cast<unsigned char*>(&bits);
    for (std::size_t at = size; at < sizeof bits; ++at)
        bytes[at] = bytes[at - size];
    return bits;
}

int visibleChannels(Layout layout)
{
    return layout == Layout::RGB ? 3 : storedChannels(layout);
}

} // namespace osgCuda::detail
