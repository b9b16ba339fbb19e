#pragma once

#include "model/Format.h"

#include <osg/Image>

#include <optional>
#include <vector>

namespace osgCuda::detail {

using Bytes = std::vector<unsigned char>;

/// Pixels in host memory, laid out as kernels see them.
struct HostImage
{
    Shape shape;
    Bytes bytes;
};

/// Throws Error for an empty, compressed or packed image.
Shape shapeOf(const osg::Image& image, const Origin& origin);

// These convert as a Conversion does.

/// Writes all pixels of an image that shapeOf() takes.
void copyPixels(const osg::Image& image, Format format, unsigned char* to);
/// Whether that would copy the image's memory as it is.
bool isLaidOutAs(const osg::Image& image, Format format);
/// By default in the image's own format. Throws as shapeOf().
HostImage toHostImage(const osg::Image& image, const Origin& origin, std::optional<Format> format = {});
HostImage convert(const HostImage& image, Format format);

osg::ref_ptr<osg::Image> toOsgImage(const Shape& shape, const unsigned char* pixels);
/// One that draws can use where it is. Throws as shapeOf().
osg::ref_ptr<const osg::Image> frozenCopy(const osg::Image& image, const Origin& origin);

/// Takes over rows of the visible channels, from new[].
osg::ref_ptr<osg::Image> adoptPixels(const Shape& shape, unsigned char* pixels);

/// The `format` and `type` that GL's transfers and osg::Image use for a format's visible channels.
GLenum pixelFormatOf(Format format);
GLenum dataTypeOf(Element element);
std::optional<Element> elementOf(GLenum type, bool integer);

} // namespace osgCuda::detail
