// What the code generated for a `pixel` pass builds on.
#pragma once

#include <osgCuda/Kernel.cuh>

#include <cfloat>

namespace osgCuda::detail {

/// Whatever the user's code returns, as a pixel.
struct Colour
{
    float4 value;

    OSGCUDA_DEVICE Colour(float grey) : value(make_float4(grey, grey, grey, 1)) {}
    OSGCUDA_DEVICE Colour(float2 v) : value(make_float4(v.x, v.y, 0, 1)) {}
    OSGCUDA_DEVICE Colour(float3 v) : value(make_float4(v, 1)) {}
    OSGCUDA_DEVICE Colour(float4 v) : value(v) {}
};

/// The value of `image` at the centre of pixel `p` of `output`.
template <class Image> OSGCUDA_DEVICE float4 valueAt(const Image& image, const Output& output, int2 p)
{
    if (image.width == output.width && image.height == output.height)
        return image.read(p);
    return image.sample((make_float2(p) + 0.5F) / make_float2(float(output.width), float(output.height)));
}

} // namespace osgCuda::detail
