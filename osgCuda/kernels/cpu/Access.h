// The cpu's half of kernels/Access.cuh. RGBA8 is inline, in a form that vectorizes across threads; other formats share
// one call.
#pragma once

namespace osgCuda::detail {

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
    const int bits = *reinterpret_cast<const int*>(pixelAddress(image, p.x, p.y, 4));
    const auto channel = [bits](int shift) { return float(bits >> shift & 0xff) / 255.0F; };
    return {channel(0), channel(8), channel(16), channel(24)};
}

inline float4 fetch(const ImageView& image, int2 p)
{
    return load(image, p);
}

inline void store(const ImageView& image, int2 p, float4 value)
{
    if (image.format != Format{})
        return storeAnyFormat(image, p, value);
    // Clamped by its bits, which needs no branch: those above infinity's are negative or NaN. Adding 2^23 then rounds
    // to the nearest integer, and leaves it in the lowest byte.
    const auto byte = [](float v) {
        const unsigned bits = bitCast<unsigned>(v * 255.0F);
        const unsigned clamped = min(bits, bitCast<unsigned>(255.0F)) & -unsigned(bits <= 0x7f800000);
        return bitCast<unsigned>(bitCast<float>(clamped) + 0x1p23F) & 0xff;
    };
    *reinterpret_cast<unsigned*>(pixelAddress(image, p.x, p.y, 4)) =
        byte(value.x) | byte(value.y) << 8 | byte(value.z) << 16 | byte(value.w) << 24;
}

} // namespace osgCuda::detail
