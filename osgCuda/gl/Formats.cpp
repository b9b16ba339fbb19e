#include "gl/Glew.h"

#include "gl/Formats.h"

#include "base/Errors.h"

#include <algorithm>

namespace osgCuda::detail::gl {
namespace {

// A row for each Element and a column for each Layout, in the order of those enumerations.
// clang-format off
#define OSGCUDA_LEGACY(size) GL_LUMINANCE##size, GL_ALPHA##size, GL_INTENSITY##size
#define OSGCUDA_ROW(size, legacy) \
    {GL_R##size, OSGCUDA_LEGACY(legacy), GL_RG##size, GL_LUMINANCE_ALPHA##legacy, GL_RGB##size, GL_RGBA##size}
constexpr std::array<std::array<GLenum, 8>, 13> internalFormats{{
    {GL_R8, OSGCUDA_LEGACY(8), GL_RG8, GL_LUMINANCE8_ALPHA8, GL_RGB8, GL_RGBA8},
    {GL_R8_SNORM, 0, 0, 0, GL_RG8_SNORM, 0, GL_RGB8_SNORM, GL_RGBA8_SNORM},
    {0, GL_SLUMINANCE8, 0, 0, 0, GL_SLUMINANCE8_ALPHA8, GL_SRGB8, GL_SRGB8_ALPHA8},
    OSGCUDA_ROW(8UI, 8UI_EXT),
    OSGCUDA_ROW(8I, 8I_EXT),
    {GL_R16, OSGCUDA_LEGACY(16), GL_RG16, GL_LUMINANCE16_ALPHA16, GL_RGB16, GL_RGBA16},
    {GL_R16_SNORM, 0, 0, 0, GL_RG16_SNORM, 0, GL_RGB16_SNORM, GL_RGBA16_SNORM},
    OSGCUDA_ROW(16F, 16F_ARB),
    OSGCUDA_ROW(16UI, 16UI_EXT),
    OSGCUDA_ROW(16I, 16I_EXT),
    OSGCUDA_ROW(32F, 32F_ARB),
    OSGCUDA_ROW(32UI, 32UI_EXT),
    OSGCUDA_ROW(32I, 32I_EXT),
}};
// clang-format on

bool isSrgb(GLenum format)
{
    return (format >= GL_SRGB && format <= GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT) ||
           format == GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM || format == GL_COMPRESSED_SRGB8_ETC2 ||
           format == GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2 || format == GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC;
}

template <class Query> Channels colourChannels(Query level)
{
    const auto typeOf = [&](GLenum name) { return static_cast<GLenum>(level(name)); };
    const GLint alpha = level(GL_TEXTURE_ALPHA_SIZE);
    if (const GLint red = level(GL_TEXTURE_RED_SIZE); red > 0)
        return channelsOf({red, level(GL_TEXTURE_GREEN_SIZE), level(GL_TEXTURE_BLUE_SIZE), alpha},
                          typeOf(GL_TEXTURE_RED_TYPE));
    // Only a compatibility profile gets here, and only that knows these queries.
    if (const GLint intensity = level(GL_TEXTURE_INTENSITY_SIZE); intensity > 0)
        return {Layout::Intensity, {intensity}, typeOf(GL_TEXTURE_INTENSITY_TYPE)};
    const GLint luminance = level(GL_TEXTURE_LUMINANCE_SIZE);
    if (luminance == 0)
        return {Layout::Alpha, {alpha}, typeOf(GL_TEXTURE_ALPHA_TYPE)};
    if (alpha == 0)
        return {Layout::Luminance, {luminance}, typeOf(GL_TEXTURE_LUMINANCE_TYPE)};
    return {Layout::LuminanceAlpha, {luminance, alpha}, typeOf(GL_TEXTURE_LUMINANCE_TYPE)};
}

} // namespace

GLenum internalFormatOf(Format format)
{
    return internalFormats.at(static_cast<std::size_t>(format.element)).at(static_cast<std::size_t>(format.layout));
}

std::optional<Format> formatOf(GLenum internalFormat)
{
    for (int element = 0; element <= static_cast<int>(Element::Int32); ++element)
        for (const Layout layout : {Layout::R, Layout::RG, Layout::RGB, Layout::RGBA})
            if (const Format format{static_cast<Element>(element), layout};
                internalFormat != 0 && internalFormatOf(format) == internalFormat)
                return format;
    return std::nullopt;
}

Format carrierOf(Format format)
{
    const int channels = storedChannels(format.layout);
    format.layout = channels == 1 ? Layout::R : channels == 2 ? Layout::RG : Layout::RGBA;
    switch (format.element) {
    case Element::Srgb8: return {Element::Unorm8, format.layout};
    case Element::Snorm8: return {Element::Int8, format.layout};
    case Element::Snorm16: return {Element::Int16, format.layout};
    default: return format;
    }
}

Format rawFormatOf(Format format)
{
    const int bytes = pixelBytes(format);
    return {bytes == 1   ? Element::Uint8
            : bytes == 2 ? Element::Uint16
                         : Element::Uint32,
            bytes == 16  ? Layout::RGBA
            : bytes == 8 ? Layout::RG
                         : Layout::R};
}

const char* typePrefix(Format format)
{
    return isUnsignedInteger(format.element) ? "u" : isSignedInteger(format.element) ? "i" : "";
}

Channels channelsOf(const std::array<GLint, 4>& bits, GLenum type)
{
    constexpr std::array<Layout, 5> layouts{Layout::R, Layout::R, Layout::RG, Layout::RGB, Layout::RGBA};
    const std::vector<GLint> present(bits.begin(), std::find(bits.begin(), bits.end(), 0));
    return {layouts.at(present.size()), present, type};
}

std::optional<Format> exactFormat(const Channels& channels)
{
    for (std::size_t i = 0; i < internalFormats.size(); ++i) {
        const auto element = static_cast<Element>(i);
        const GLenum type = isFloat(element)     ? GL_FLOAT
                            : isInteger(element) ? (isSigned(element) ? GL_INT : GL_UNSIGNED_INT)
                                                 : (isSigned(element) ? GL_SIGNED_NORMALIZED : GL_UNSIGNED_NORMALIZED);
        if (type == channels.type && channels.srgb == (element == Element::Srgb8) &&
            std::all_of(channels.bits.begin(), channels.bits.end(),
                        [&](GLint bits) { return bits == 8 * elementBytes(element); }))
            return Format{element, channels.layout};
    }
    return std::nullopt;
}

Format visibleFormat(const Channels& channels)
{
    return exactFormat(channels).value_or(
        Format{channels.type == GL_UNSIGNED_INT ? Element::Uint16 : Element::Float, channels.layout});
}

ImageKind kindOf(GLenum target, int layer)
{
    if (target == GL_TEXTURE_3D)
        return ImageKind::Volume;
    return layer >= 0                      ? ImageKind::Flat
           : target == GL_TEXTURE_2D_ARRAY ? ImageKind::Array
           : target == GL_TEXTURE_CUBE_MAP ? ImageKind::Cube
                                           : ImageKind::Flat;
}

GlImage describe(GlImage image)
{
    const Binding binding(image.target, image.name);
    const auto level = [&](GLenum name) {
        GLint value = 0;
        glGetTexLevelParameteriv(levelTarget(image), 0, name, &value);
        return value;
    };
    image.shape = {level(GL_TEXTURE_WIDTH), level(GL_TEXTURE_HEIGHT), {}};
    image.shape.kind = kindOf(image.target, image.layer);
    if (!image.shape.isFlat())
        image.shape.depth = image.shape.kind == ImageKind::Cube ? 6 : level(GL_TEXTURE_DEPTH);
    if (image.shape.empty())
        return image;
    if (image.target == GL_TEXTURE_2D_ARRAY && image.layer >= level(GL_TEXTURE_DEPTH))
        refuse({}, "it has {} layers, so there is no layer {}", level(GL_TEXTURE_DEPTH), image.layer);
    image.internalFormat = static_cast<GLenum>(level(GL_TEXTURE_INTERNAL_FORMAT));

    const bool hasStencil = level(GL_TEXTURE_STENCIL_SIZE) > 0;
    if (image.aspect == Aspect::Stencil && !hasStencil)
        refuse({}, "it has no stencil; give it the internal format GL_DEPTH24_STENCIL8");
    if (image.aspect != Aspect::Stencil)
        image.aspect = level(GL_TEXTURE_DEPTH_SIZE) > 0 ? Aspect::Depth : hasStencil ? Aspect::Stencil : Aspect::Colour;

    if (image.aspect == Aspect::Colour) {
        Channels channels = colourChannels(level);
        channels.srgb = isSrgb(image.internalFormat);
        image.compressed = level(GL_TEXTURE_COMPRESSED) != 0;
        if (image.compressed) // The sizes that GL reports for these are only hints.
            channels.bits = {channels.type == GL_UNSIGNED_NORMALIZED ? 8 : 0};
        image.shape.format = visibleFormat(channels);
        image.needsStaging = image.compressed || !exactFormat(channels) || image.target == GL_TEXTURE_1D;
    } else {
        if (!image.shape.isFlat() || image.target == GL_TEXTURE_1D)
            refuse({}, "depth and stencil can only be bound in 2D, one layer or face at a time");
        image.shape.format = {image.aspect == Aspect::Depth ? Element::Float : Element::Uint8, Layout::R};
        image.needsStaging = true;
    }
    image.stored = image.shape.format;
    return image;
}

} // namespace osgCuda::detail::gl
