#pragma once

#include "model/Format.h"

#include <osg/Vec4d>

namespace osgCuda::detail {

/// A pixel with these red, green, blue and alpha. Integers keep every bit, where a kernel's floats have 24.
PixelBits encodeExactly(const osg::Vec4d& value, Format format);

/// Turns pixels of one format into those of another. It keeps the values as read; but between normalized and integer
/// formats, it keeps the numbers.
class Conversion
{
public:
    Conversion(Format from, Format to);

    /// Whether the visible channels keep their bytes.
    bool keepsBytes() const { return _from == _to; }
    /// Reads a pixel's visible channels at every `stride` bytes, and writes whole pixels.
    void operator()(const unsigned char* from, std::size_t stride, std::size_t count, unsigned char* to) const;

private:
    Format _from;
    Format _to;
};

} // namespace osgCuda::detail
