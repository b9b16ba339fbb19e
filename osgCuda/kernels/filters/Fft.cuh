// The stages of Stockham's FFT, on `count` numbers. One transform has `length` of them, `stride` apart, and earlier
// stages have made transforms of the length `done`. The inverse is the forward one between two conjugations.
#pragma once

#include <osgCuda/Kernel.cuh>

namespace osgCuda::detail {

OSGCUDA_DEVICE float2 complexProduct(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/// exp(-2 pi i k / n), for k from 0 to n.
OSGCUDA_DEVICE float2 twiddle(int k, int n)
{
    float2 w;
    sincospif(-2 * float(k > n / 2 ? k - n : k) / float(n), &w.y, &w.x);
    return w;
}

/// The same, for the compiler to work out.
template <int Radix> struct Roots
{
    float x[Radix] = {};
    float y[Radix] = {};

    __device__ constexpr Roots()
    {
        for (int k = 0; k < Radix; ++k) {
            double sums[4] = {}; // Of the terms of exp() with 1, i, -1 and -i.
            double term = 1;
            for (int n = 0; n < 48; term *= -6.283185307179586 * k / Radix / ++n)
                sums[n % 4] += term;
            x[k] = float(sums[0] - sums[2]);
            y[k] = float(sums[1] - sums[3]);
        }
    }
};

OSGCUDA_DEVICE float4 fftRead(const Input& image, int i)
{
    return image.read(make_int2(i % image.width, i / image.width));
}
OSGCUDA_DEVICE float4 fftRead(const float* buffer, int i)
{
    return make_float4(buffer[i], 0, 0, 0);
}
OSGCUDA_DEVICE float4 fftRead(const float2* buffer, int i)
{
    return make_float4(buffer[i].x, buffer[i].y, 0, 0);
}

OSGCUDA_DEVICE void fftWrite(const Output& image, int i, float2 v)
{
    image.write(make_int2(i % image.width, i / image.width), make_float4(v.x, v.y, 0, 1));
}
OSGCUDA_DEVICE void fftWrite(float* buffer, int i, float2 v)
{
    buffer[i] = v.x;
}
OSGCUDA_DEVICE void fftWrite(float2* buffer, int i, float2 v)
{
    buffer[i] = v;
}

/// With the channel -1, the first two are a complex number.
template <class Source>
OSGCUDA_DEVICE void fftLoad(const Source& source, float2* to, int count, int channel, int inverse)
{
    if (const int i = pixel().x; i < count) {
        const float4 v = fftRead(source, i);
        to[i] = make_float2(channel <= 0   ? v.x
                            : channel == 1 ? v.y
                            : channel == 2 ? v.z
                                           : v.w,
                            channel >= 0   ? 0
                            : inverse != 0 ? -v.y
                                           : v.y);
    }
}

template <class Target>
OSGCUDA_DEVICE void fftStore(const float2* from, const Target& target, int count, int points, int inverse)
{
    if (const int i = pixel().x; i < count)
        fftWrite(target, i, inverse != 0 ? make_float2(from[i].x, -from[i].y) / float(points) : from[i]);
}

/// A thread makes `Radix` numbers.
template <int Radix>
OSGCUDA_DEVICE void fftButterfly(const float2* from, float2* to, int count, int length, int stride, int done)
{
    const int thread = pixel().x;
    if (thread >= count / Radix)
        return;
    const int part = length / Radix;
    const int j = thread / stride % part;
    const int k = j % done;
    const int first = thread / stride / part * length * stride + thread % stride;
    float2 v[Radix];
#pragma unroll
    for (int r = 0; r < Radix; ++r) {
        v[r] = from[first + (j + r * part) * stride];
        if (r > 0)
            v[r] = complexProduct(v[r], twiddle(r * k, done * Radix));
    }
    constexpr Roots<Radix> roots;
#pragma unroll
    for (int q = 0; q < Radix; ++q) {
        float2 sum = v[0];
#pragma unroll
        for (int r = 1; r < Radix; ++r)
            sum += complexProduct(v[r], make_float2(roots.x[q * r % Radix], roots.y[q * r % Radix]));
        to[first + ((j - k) * Radix + k + q * done) * stride] = sum;
    }
}

/// For any radix. A thread makes one number.
OSGCUDA_DEVICE void fftSum(const float2* from, float2* to, int count, int length, int stride, int done, int radix)
{
    const int thread = pixel().x;
    if (thread >= count)
        return;
    const int span = done * radix;
    const int place = thread / stride % length;
    const int j = place / span * done + place % done;
    const int first = thread - place * stride;
    float2 sum = make_float2(0, 0);
    for (int r = 0, phase = 0; r < radix; ++r) {
        sum += complexProduct(from[first + (j + r * (length / radix)) * stride], twiddle(phase, span));
        phase += place % span - (phase >= span - place % span ? span : 0);
    }
    to[thread] = sum;
}

} // namespace osgCuda::detail
