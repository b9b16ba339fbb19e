// The cpu's half of kernels/Access.cuh. RGBA8 is inline, in a form that vectorizes across threads; other formats share
// one call.
#pragma once

namespace osgCuda::detail {

inline float4 unpackBytes(unsigned bytes)
{
    const auto channel = [bits = int(bytes)](int shift) { return float(bits >> shift & 0xff) / 255.0F; };
    return {channel(0), channel(8), channel(16), channel(24)};
}

/// Clamped by its bits, which needs no branch: those above infinity's are negative or NaN. Adding 2^23 then rounds to
/// the nearest integer, and leaves it in the lowest byte.
inline unsigned toByte(float value)
{
    const unsigned bits = bitCast<unsigned>(value);
    const unsigned clamped = min(bits, bitCast<unsigned>(1.0F)) & -unsigned(bits <= 0x7f800000);
    return bitCast<unsigned>(__builtin_fmaf(bitCast<float>(clamped), 255.0F, 0x1p23F)) & 0xff;
}

inline unsigned packBytes(float4 v)
{
    return toByte(v.x) | toByte(v.y) << 8 | toByte(v.z) << 16 | toByte(v.w) << 24;
}

inline float roundToByte(float value)
{
    return float(int(toByte(value))) / 255.0F;
}

inline PixelBits loadBits(const ImageView& image, int2 p)
{
    if (pixelBytes(image.format) == 4)
        return {{*reinterpret_cast<const unsigned*>(pixelAddress(image, p.x, p.y, 4))}};
    return loadBits(image, p.x, p.y);
}

inline void storeBits(const ImageView& image, int2 p, PixelBits bits)
{
    const int bytes = pixelBytes(image.format);
    if (bytes == 4)
        *reinterpret_cast<unsigned*>(pixelAddress(image, p.x, p.y, 4)) = bits.word[0];
    else
        memcpy(pixelAddress(image, p.x, p.y, bytes), &bits, size_t(bytes));
}

__attribute__((noinline, pure)) inline float4 loadAnyFormat(ImageView image, int2 p)
{
    return toFloat4(decode(loadBits(image, p), image.format));
}

__attribute__((noinline)) inline void storeAnyFormat(ImageView image, int2 p, float4 value)
{
    storeBits(image, p, encode(toTexel(value), image.format));
}

inline float4 load(const ImageView& image, int2 p)
{
    if (image.format != Format{})
        return loadAnyFormat(image, p);
    return unpackBytes(*reinterpret_cast<const unsigned*>(pixelAddress(image, p.x, p.y, 4)));
}

inline float4 fetch(const ImageView& image, int2 p)
{
    return load(image, p);
}

inline void store(const ImageView& image, int2 p, float4 value)
{
    if (image.format != Format{})
        return storeAnyFormat(image, p, value);
    *reinterpret_cast<unsigned*>(pixelAddress(image, p.x, p.y, 4)) = packBytes(value);
}

} // namespace osgCuda::detail
