// The cpu's half of kernels/Access.cuh. RGBA8 is inline, a pixel to a SIMD register; other formats share one call.
#pragma once

namespace osgCuda::detail {

typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));
typedef unsigned char SixteenBytes __attribute__((vector_size(16)));

__attribute__((noinline, pure)) inline float4 loadAnyFormat(ImageView image, int2 p)
{
    return toFloat4(decode(loadBits(image, p.x, p.y), image.format));
}

__attribute__((noinline)) inline void storeAnyFormat(ImageView image, int2 p, float4 value)
{
    const PixelBits bits = encode(toTexel(value), image.format);
    memcpy(pixelAddress(image, p.x, p.y, pixelBytes(image.format)), &bits, size_t(pixelBytes(image.format)));
}

inline float4 load(const ImageView& image, int2 p)
{
    if (image.format != Format{})
        return loadAnyFormat(image, p);
    const auto bytes = SixteenBytes(Ints{*reinterpret_cast<const int*>(pixelAddress(image, p.x, p.y, 4))});
    const auto wide = Ints(__builtin_shufflevector(bytes, SixteenBytes{}, 0, 16, 16, 16, 1, 16, 16, 16, 2, 16, 16, 16, 3, 16, 16, 16));
    const Floats v = __builtin_convertvector(wide, Floats) / 255.0F;
    return {v[0], v[1], v[2], v[3]};
}

inline float4 fetch(const ImageView& image, int2 p) { return load(image, p); }

inline void store(const ImageView& image, int2 p, float4 value)
{
    if (image.format != Format{})
        return storeAnyFormat(image, p, value);
    Floats v{value.x, value.y, value.z, value.w};
    v = v > 0 ? v : Floats{};
    v = v < 1 ? v : Floats{1, 1, 1, 1};
    // Adding 2^23 rounds to the nearest integer, and leaves it in the lowest byte.
    const auto bytes = SixteenBytes(v * 255.0F + 0x1p23F);
    *reinterpret_cast<int*>(pixelAddress(image, p.x, p.y, 4)) =
        Ints(__builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))[0];
}

} // namespace osgCuda::detail
