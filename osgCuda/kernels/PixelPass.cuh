// What the code generated for a `pixel` pass builds on.
#pragma once

#include <osgCuda/Random.cuh>
#include <osgCuda/kernels/Tile.cuh>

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

/// The value of an image of another size, at the centre of pixel `p` of `frame`.
template <class P> OSGCUDA_DEVICE float4 sampleAt(const Input& image, const ImageView& frame, int2 p)
{
    struct Typed : Input
    {
        OSGCUDA_DEVICE float4 read(int2 at) const { return P::fetch(*this, at); }
    };
    return bilinear(Typed{image}, (make_float2(p) + 0.5F) / make_float2(float(frame.width), float(frame.height)));
}

/// Calls `work` with each position of a tile that is inside, and its column and row in the tile.
template <int Width, int Height, class Work> OSGCUDA_DEVICE void forTile(const ImageView& frame, int2 corner, Work work)
{
#pragma unroll
    for (int i = 0; i < Width * Height; ++i)
        if (const int2 p = corner + make_int2(i % Width, i / Width); i == 0 || contains(frame, p))
            work(p, i % Width, i / Width);
}

} // namespace osgCuda::detail

#ifdef __CUDACC__
// A path without a return, and a return without a value, would leave pixels undefined.
#pragma nv_diag_error 940, 117
#endif
