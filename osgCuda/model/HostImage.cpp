#include "model/HostImage.h"

#include "base/Errors.h"

#include <osgCuda/kernels/Texel.h>

#include <algorithm>
#include <array>

namespace osgCuda::detail {
namespace {

struct Arrangement
{
    GLenum normalized;
    GLenum integer;
    Layout layout;
    bool blueFirst;
};

constexpr std::array<Arrangement, 10> arrangements{{
    {GL_RED, GL_RED_INTEGER, Layout::R, false},
    {GL_RG, GL_RG_INTEGER, Layout::RG, false},
    {GL_RGB, GL_RGB_INTEGER, Layout::RGB, false},
    {GL_RGBA, GL_RGBA_INTEGER, Layout::RGBA, false},
    {GL_LUMINANCE, GL_LUMINANCE_INTEGER_EXT, Layout::Luminance, false},
    {GL_LUMINANCE, GL_LUMINANCE_INTEGER_EXT, Layout::Intensity, false},
    {GL_ALPHA, GL_ALPHA_INTEGER, Layout::Alpha, false},
    {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA_INTEGER_EXT, Layout::LuminanceAlpha, false},
    {GL_BGR, GL_BGR_INTEGER, Layout::RGB, true},
    {GL_BGRA, GL_BGRA_INTEGER, Layout::RGBA, true},
}};

std::optional<Element> elementOf(GLenum type, bool integer)
{
    switch (type) {
    case GL_UNSIGNED_BYTE: return integer ? Element::Uint8 : Element::Unorm8;
    case GL_BYTE: return integer ? Element::Int8 : Element::Snorm8;
    case GL_UNSIGNED_SHORT: return integer ? Element::Uint16 : Element::Unorm16;
    case GL_SHORT: return integer ? Element::Int16 : Element::Snorm16;
    case GL_UNSIGNED_INT: return Element::Uint32;
    case GL_INT: return Element::Int32;
    case GL_HALF_FLOAT: return Element::Half;
    case GL_FLOAT: return Element::Float;
    default: return std::nullopt;
    }
}

} // namespace

GLenum pixelFormatOf(Format format)
{
    const auto* found = std::find_if(arrangements.begin(), arrangements.end(),
                                     [&](const Arrangement& a) { return a.layout == format.layout; });
    return isInteger(format.element) ? found->integer : found->normalized;
}

GLenum dataTypeOf(Element element)
{
    if (isFloat(element))
        return element == Element::Half ? GL_HALF_FLOAT : GL_FLOAT;
    switch (elementBytes(element)) {
    case 1: return isSigned(element) ? GL_BYTE : GL_UNSIGNED_BYTE;
    case 2: return isSigned(element) ? GL_SHORT : GL_UNSIGNED_SHORT;
    default: return isSigned(element) ? GL_INT : GL_UNSIGNED_INT;
    }
}

HostImage toHostImage(const osg::Image& image, const Origin& origin)
{
    if (image.data() == nullptr || image.s() < 1 || image.t() < 1 || image.r() != 1)
        refuse(origin, "the image is empty or has more than two dimensions");
    const GLenum pixelFormat = image.getPixelFormat();
    if (pixelFormat == GL_RG_INTEGER)
        refuse(origin, "osg::Image cannot hold GL_RG_INTEGER; use GL_RG, with GL_RG_INTEGER as the internal format");
    const auto* found = std::find_if(arrangements.begin(), arrangements.end(), [&](const Arrangement& a) {
        return a.normalized == pixelFormat || a.integer == pixelFormat;
    });
    const std::optional<Element> element =
        found == arrangements.end()
            ? std::nullopt
            : elementOf(image.getDataType(), found->integer == pixelFormat || static_cast<GLint>(found->integer) ==
                                                                                  image.getInternalTextureFormat());
    if (!element)
        refuse(origin, "the image is compressed or packed; put it in a texture and bind that with setTexture");

    HostImage host{{image.s(), image.t(), {*element, found->layout}}, {}};
    host.bytes.resize(host.shape.bytes());
    const std::ptrdiff_t size = elementBytes(*element);
    const std::ptrdiff_t visible = size * visibleChannels(found->layout);
    const std::ptrdiff_t stored = pixelBytes(host.shape.format);
    const PixelBits opaque = encode({{0, 0, 0, 1}}, host.shape.format);
    unsigned char* to = host.bytes.data();
    for (int y = 0; y < image.t(); ++y) {
        const int row = image.getOrigin() == osg::Image::TOP_LEFT ? image.t() - 1 - y : y;
        const unsigned char* from = image.data(0, static_cast<unsigned>(row));
        for (int x = 0; x < image.s(); ++x, from += visible, to += stored) {
            std::memcpy(to, &opaque, static_cast<std::size_t>(stored));
            std::copy_n(from, visible, to);
            if (found->blueFirst)
                std::swap_ranges(to, to + size, to + 2 * size);
        }
    }
    return host;
}

HostImage convert(const HostImage& image, Format format)
{
    Format from = image.shape.format;
    if (dataTypeOf(from.element) == dataTypeOf(format.element))
        from.element = format.element;
    else if (isInteger(format.element)) // The stored numbers are meant, not their share of the largest.
        from.element = *elementOf(dataTypeOf(from.element), true);
    // A file with one channel does not say what the channel means.
    if (visibleChannels(from.layout) == visibleChannels(format.layout))
        from.layout = format.layout;

    HostImage converted{{image.shape.width, image.shape.height, format}, image.bytes};
    // The alpha that pads three channels is 1, which has other bits in another element.
    if (from == format && format.layout == Layout::RGB) {
        const PixelBits opaque = encode({{0, 0, 0, 1}}, format);
        const auto size = static_cast<std::size_t>(elementBytes(format.element));
        for (std::size_t i = 3 * size; i < converted.bytes.size(); i += 4 * size)
            std::memcpy(&converted.bytes[i], reinterpret_cast<const unsigned char*>(&opaque) + 3 * size, size);
    }
    if (from == format)
        return converted;
    converted.bytes.resize(converted.shape.bytes());
    const auto fromBytes = static_cast<std::size_t>(pixelBytes(from));
    const auto toBytes = static_cast<std::size_t>(pixelBytes(format));
    for (std::size_t i = 0; i < image.bytes.size() / fromBytes; ++i) {
        PixelBits bits{};
        std::memcpy(&bits, &image.bytes[i * fromBytes], fromBytes);
        bits = encode(decode(bits, from), format);
        std::memcpy(&converted.bytes[i * toBytes], &bits, toBytes);
    }
    return converted;
}

osg::ref_ptr<osg::Image> toOsgImage(const Shape& shape, const unsigned char* pixels)
{
    const auto stored = static_cast<std::size_t>(pixelBytes(shape.format));
    const auto visible = static_cast<std::size_t>(elementBytes(shape.format.element)) *
                         static_cast<std::size_t>(visibleChannels(shape.format.layout));
    const std::size_t count = shape.bytes() / stored;
    auto* data = new unsigned char[count * visible];
    if (visible == stored)
        std::copy_n(pixels, shape.bytes(), data);
    else
        for (std::size_t i = 0; i < count; ++i)
            std::copy_n(pixels + i * stored, visible, data + i * visible);

    return adoptPixels(shape, data);
}

osg::ref_ptr<osg::Image> adoptPixels(const Shape& shape, unsigned char* pixels)
{
    // osg::Image cannot count the channels of GL_RG_INTEGER, so there only the internal format says "integer".
    const GLenum format = pixelFormatOf(shape.format);
    osg::ref_ptr<osg::Image> image = new osg::Image;
    image->setImage(shape.width, shape.height, 1, static_cast<GLint>(format), format == GL_RG_INTEGER ? GL_RG : format,
                    dataTypeOf(shape.format.element), pixels, osg::Image::USE_NEW_DELETE, 1);
    return image;
}

} // namespace osgCuda::detail
