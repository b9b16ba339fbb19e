#include "model/HostImage.h"

#include "base/Errors.h"
#include "model/Conversion.h"
#include "model/Provenance.h"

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

const Arrangement* arrangementOf(const osg::Image& image)
{
    const auto* found = std::find_if(arrangements.begin(), arrangements.end(), [&](const Arrangement& a) {
        return a.normalized == image.getPixelFormat() || a.integer == image.getPixelFormat();
    });
    return found != arrangements.end() ? found : nullptr;
}

} // namespace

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

Shape shapeOf(const osg::Image& image, const Origin& origin)
{
    if (image.data() == nullptr || image.s() < 1 || image.t() < 1 || image.r() < 1)
        refuse(origin, "the image is empty");
    const GLenum pixelFormat = image.getPixelFormat();
    if (pixelFormat == GL_RG_INTEGER)
        refuse(origin, "osg::Image cannot hold GL_RG_INTEGER; use GL_RG, with GL_RG_INTEGER as the internal format");
    const Arrangement* found = arrangementOf(image);
    const std::optional<Element> element =
        found == nullptr
            ? std::nullopt
            : elementOf(image.getDataType(), found->integer == pixelFormat || static_cast<GLint>(found->integer) ==
                                                                                  image.getInternalTextureFormat());
    if (!element)
        refuse(origin, "the image is compressed or packed; put it in a texture and bind that with setTexture");

    bool sliced = image.r() > 1;
    image.getUserValue(hasSlices, sliced);
    return {image.s(),
            image.t(),
            {*element, found->layout},
            image.r(),
            sliced || image.r() > 1 ? ImageKind::Volume : ImageKind::Flat};
}

void copyPixels(const osg::Image& image, Format format, unsigned char* to)
{
    const Shape own = shapeOf(image, {});
    const Conversion conversion(own.format, format);
    const auto width = static_cast<std::size_t>(own.width);
    const auto size = static_cast<std::ptrdiff_t>(elementBytes(own.format.element));
    const auto stride = static_cast<std::size_t>(size * visibleChannels(own.format.layout));
    Bytes swapped;
    for (int i = 0; i < own.height * own.depth; ++i, to += width * static_cast<std::size_t>(pixelBytes(format))) {
        const int y = image.getOrigin() == osg::Image::TOP_LEFT ? own.height - 1 - i % own.height : i % own.height;
        const unsigned char* row = image.data(0, static_cast<unsigned>(y), static_cast<unsigned>(i / own.height));
        if (arrangementOf(image)->blueFirst) {
            swapped.assign(row, row + width * stride);
            for (unsigned char* pixel = swapped.data(); pixel != swapped.data() + swapped.size(); pixel += stride)
                std::swap_ranges(pixel, pixel + size, pixel + 2 * size);
            row = swapped.data();
        }
        conversion(row, stride, width, to);
    }
}

bool isLaidOutAs(const osg::Image& image, Format format)
{
    return Conversion(shapeOf(image, {}).format, format).keepsBytes() && !arrangementOf(image)->blueFirst &&
           image.getOrigin() == osg::Image::BOTTOM_LEFT && format.layout != Layout::RGB &&
           image.getRowStepInBytes() == Shape{image.s(), 1, format}.pitch();
}

HostImage toHostImage(const osg::Image& image, const Origin& origin, std::optional<Format> format)
{
    HostImage host{shapeOf(image, origin), {}};
    host.shape.format = format.value_or(host.shape.format);
    host.bytes.resize(host.shape.bytes());
    copyPixels(image, host.shape.format, host.bytes.data());
    return host;
}

HostImage convert(const HostImage& image, Format format)
{
    HostImage converted{image.shape, {}};
    converted.shape.format = format;
    converted.bytes.resize(converted.shape.bytes());
    const auto stride = static_cast<std::size_t>(pixelBytes(image.shape.format));
    Conversion(image.shape.format, format)(image.bytes.data(), stride, image.bytes.size() / stride,
                                           converted.bytes.data());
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

osg::ref_ptr<const osg::Image> frozenCopy(const osg::Image& image, const Origin& origin)
{
    const HostImage host = toHostImage(image, origin);
    const osg::ref_ptr<osg::Image> copy = toOsgImage(host.shape, host.bytes.data());
    markedAsRead(copy)->setDataVariance(osg::Object::STATIC);
    return copy.get();
}

osg::ref_ptr<osg::Image> adoptPixels(const Shape& shape, unsigned char* pixels)
{
    // osg::Image cannot count the channels of GL_RG_INTEGER, so there only the internal format says "integer".
    const GLenum format = pixelFormatOf(shape.format);
    osg::ref_ptr<osg::Image> image = new osg::Image;
    if (!shape.isFlat())
        image->setUserValue(hasSlices, true);
    image->setImage(shape.width, shape.height, shape.depth, static_cast<GLint>(format),
                    format == GL_RG_INTEGER ? GL_RG : format, dataTypeOf(shape.format.element), pixels,
                    osg::Image::USE_NEW_DELETE, 1);
    return image;
}

} // namespace osgCuda::detail
