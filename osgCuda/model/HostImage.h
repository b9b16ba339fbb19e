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
HostImage toHostImage(const osg::Image& image, const Origin& origin);

/// Keeps the values as read; but between normalized and integer formats of one width, it keeps the numbers.
HostImage convert(const HostImage& image, Format format);

osg::ref_ptr<osg::Image> toOsgImage(const Shape& shape, const unsigned char* pixels);

/// Takes over rows of the visible channels, from new[].
osg::ref_ptr<osg::Image> adoptPixels(const Shape& shape, unsigned char* pixels);

/// The `format` and `type` that GL's transfers and osg::Image use for a format's visible channels.
GLenum pixelFormatOf(Format format);
GLenum dataTypeOf(Element element);

} // namespace osgCuda::detail
