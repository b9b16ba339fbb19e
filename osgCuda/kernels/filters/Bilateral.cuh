// A Gaussian over a square, whose weights also fall with the Euclidean distance between the colours.
#pragma once

#include <osgCuda/kernels/filters/Values.cuh>

namespace osgCuda::detail {

/// A product that is rounded by itself. Contracted into a difference, it would leave equal colours a distance.
OSGCUDA_DEVICE float unfused(float a, float b)
{
    return fmaf(a, b, 0);
}

/// A thread makes a column of `Height` pixels, which share what it reads. `Radius` is -1 unless the compiler knows it.
template <class From, class To, int Height, int Radius>
OSGCUDA_DEVICE void bilateral(const Input& in, const Output& out, int anyRadius, float sigma, float rangeSigma)
{
    using Value = Values<From>;
    const int radius = Radius < 0 ? anyRadius : Radius;
    const int2 corner = tileCorner<1, Height>();
    if (!contains(out, corner))
        return;
    const float spatial = gaussianExponent(sigma);
    const float range = sqrtf(-gaussianExponent(rangeSigma));

    // Colours are compared after scaling, so that the exponent is a plain sum of squares.
    const auto scaled = [&](const Value& v) { return Value::make([&](int i) { return unfused(v.at[i], range); }); };
    Value centres[Height];
    Value sums[Height] = {};
    float totals[Height] = {};
#pragma unroll
    for (int i = 0; i < Height; ++i)
        centres[i] = scaled(Value::read(in, corner + make_int2(0, i)));

    const auto add = [&](int x, int y) {
        const Value value = Value::read(in, corner + make_int2(x, y));
        const Value colour = scaled(value);
#pragma unroll
        for (int i = 0; i < Height; ++i) {
            if (y - i < -radius || y - i > radius)
                continue;
            float exponent = spatial * float((y - i) * (y - i)) + spatial * float(x * x);
#pragma unroll
            for (int c = 0; c < Value::colours; ++c)
                exponent -= (colour.at[c] - centres[i].at[c]) * (colour.at[c] - centres[i].at[c]);
            if (const float weight = falloff(exponent); weight > 0) { // Keeps infinities and NaNs to themselves.
                sums[i] = sums[i].plus(value, weight);
                totals[i] += weight;
            }
        }
    };
#pragma unroll 1
    for (int x = -radius; x <= radius; ++x)
#pragma unroll(Radius < 0 ? 1 : Height + 2 * Radius)
        for (int y = -radius; y < Height + radius; ++y)
            add(x, y);

    Tile<To, 1, Height> tile;
#pragma unroll
    for (int i = 0; i < Height; ++i)
        tile.bits[i][0] = totals[i] > 0 ? sums[i].template mean<To>(totals[i])
                                        : To::encode(From::fetch(in, corner + make_int2(0, i)));
    tile.store(out, corner);
}

} // namespace osgCuda::detail
