// Pixels as numbers to average: one float for each channel that the format has.
#pragma once

#include <osgCuda/kernels/Tile.cuh>

namespace osgCuda::detail {

template <class P> struct alignas(4 * P::channels) Values
{
    using Image = Input;
    static constexpr int count = P::layout == Layout::RGB ? 3 : P::channels;
    /// Those that are no alpha, unless alpha is all.
    static constexpr int colours = P::layout == Layout::RGBA || P::layout == Layout::LuminanceAlpha ? count - 1 : count;

    float at[P::channels];

    OSGCUDA_DEVICE static Values of(float4 v)
    {
        const Texel stored = toStored(toTexel(v), {Element::Float, P::layout});
        return make([&](int i) { return stored.channel[i]; });
    }

    /// Replicates the edge.
    OSGCUDA_DEVICE static Values read(const Input& image, int2 p) { return of(P::fetch(image, p)); }

    template <class Channel> OSGCUDA_DEVICE static Values make(Channel channel)
    {
        Values values{};
#pragma unroll
        for (int i = 0; i < count; ++i)
            values.at[i] = channel(i);
        return values;
    }

    /// This plus `weight` times `other`.
    OSGCUDA_DEVICE Values plus(const Values& other, float weight) const
    {
        return make([&](int i) { return at[i] + weight * other.at[i]; });
    }

    OSGCUDA_DEVICE float4 value() const
    {
        Texel stored{};
#pragma unroll
        for (int i = 0; i < count; ++i)
            stored.channel[i] = at[i];
        return toFloat4(arrange(stored, {Element::Float, P::layout}));
    }

    /// Divided by `total`, in the format `To`. Only wide formats can tell a product with the reciprocal from that.
    template <class To> OSGCUDA_DEVICE PixelBits mean(float total) const
    {
        const bool wide = elementBytes(To::element) == 4;
        return To::encode(make([&](int i) { return wide ? at[i] / total : at[i] * (1 / total); }).value());
    }
};

/// The factor of the squared distance in a Gaussian's exponent, for base 2. A sigma of 0 leaves only the centre.
OSGCUDA_DEVICE float gaussianExponent(float sigma)
{
    return -0.72134752F / fmaxf(sigma * sigma, 1e-20F);
}

/// 2 to the power of an `x` that is at most 0, as one instruction.
OSGCUDA_DEVICE float falloff(float x)
{
#ifdef __CUDACC__
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return exp2f(x);
#endif
}

} // namespace osgCuda::detail
