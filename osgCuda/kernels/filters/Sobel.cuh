// The magnitude of the 1-2-1 gradients of each colour channel, with the pixel's own alpha.
#pragma once

#include <osgCuda/kernels/filters/Values.cuh>

namespace osgCuda::detail {

/// Within one unit in the last place on a GPU, at an eighth of the instructions.
OSGCUDA_DEVICE float quickRoot(float x)
{
#ifdef __CUDACC__
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return sqrtf(x);
#endif
}

template <class From, class To, int Width, int Height> OSGCUDA_DEVICE void sobel(const Output& in, const Output& out)
{
    using Value = Values<From>;
    const int2 corner = tileCorner<Width, Height>();
    if (!contains(out, corner))
        return;
    Tile<From, Width, Height, 1> window;
    window.load(in, corner);

    Tile<To, Width, Height> tile;
#pragma unroll
    for (int y = 0; y < Height; ++y)
#pragma unroll
        for (int x = 0; x < Width; ++x) {
            Value magnitude = Value::make([&](int c) {
                const auto at = [&](int i, int j) { return Value::of(From::decode(window.bits[y + j][x + i])).at[c]; };
                // By columns, which neighbours share.
                const auto smooth = [&](int i) { return at(i, 0) + at(i, 2) + 2 * at(i, 1); };
                const auto slope = [&](int i) { return at(i, 2) - at(i, 0); };
                const float across = smooth(2) - smooth(0);
                const float up = slope(0) + slope(2) + 2 * slope(1);
                return quickRoot(across * across + up * up);
            });
            float4 value = magnitude.value();
            value.w = From::decode(window.bits[y + 1][x + 1]).w;
            tile.bits[y][x] = To::encode(value);
        }
    tile.store(out, corner);
}

} // namespace osgCuda::detail
