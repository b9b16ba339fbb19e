// How Input and Output reach a pixel: fetch() reads an Input, load() and store() an Output. Positions are inside.
#pragma once

#include <osgCuda/kernels/Texel.h>

namespace osgCuda::detail {

OSGCUDA_DEVICE float4 toFloat4(Texel t)
{
    return make_float4(t.channel[0], t.channel[1], t.channel[2], t.channel[3]);
}
OSGCUDA_DEVICE Texel toTexel(float4 v)
{
    return {{v.x, v.y, v.z, v.w}};
}

#ifdef __CUDACC__
// Only the cpu has a use for this shortcut; see cpu/Module.h.
#define OSGCUDA_KNOWN(coordinate, inside) false
#else
#define OSGCUDA_KNOWN(coordinate, inside) ((coordinate) == (inside))
#endif

OSGCUDA_DEVICE bool contains(const ImageView& image, int2 p)
{
    return (OSGCUDA_KNOWN(p.x, insideColumn) || unsigned(p.x) < unsigned(image.width)) &&
           (OSGCUDA_KNOWN(p.y, insideRow) || unsigned(p.y) < unsigned(image.height));
}

OSGCUDA_DEVICE int2 clampTo(const ImageView& image, int2 p)
{
    return make_int2(OSGCUDA_KNOWN(p.x, insideColumn) ? p.x : max(0, min(p.x, image.width - 1)),
                     max(0, min(p.y, image.height - 1)));
}

#undef OSGCUDA_KNOWN

OSGCUDA_DEVICE float4 blend(float4 a, float4 b, float t)
{
    // A weight of zero must keep an infinite neighbour out.
    const auto one = [t](float x, float y) { return t == 0 || x == y ? x : x * (1 - t) + y * t; };
    return make_float4(one(a.x, b.x), one(a.y, b.y), one(a.z, b.z), one(a.w, b.w));
}

/// In float arithmetic, so that backends agree: the texture unit has only 8 bits of weight and refuses integers.
template <class Image> OSGCUDA_DEVICE float4 bilinear(const Image& image, float2 position)
{
    const float x = limit(position.x * float(image.width) - 0.5F, 0, float(image.width - 1));
    const float y = limit(position.y * float(image.height) - 0.5F, 0, float(image.height - 1));

    const auto row = [&](int j) {
        return blend(image.read(make_int2(int(x), j)), image.read(make_int2(int(x) + 1, j)), x - floorf(x));
    };
    return blend(row(int(y)), row(int(y) + 1), y - floorf(y));
}

#ifdef __CUDACC__

// Normalized bytes, as Texel.h converts them but with no division and no conversion instruction, which are slow. Added
// to 2^15, a 256th is the last place of a float; and t + t / 255 rounds to just the byte over 255.

OSGCUDA_DEVICE float byteAbove2p15(float biased)
{
    return fmaf(biased - 0x1p15F, 1 / 255.0F, biased - 0x1p15F);
}

OSGCUDA_DEVICE float4 unpackBytes(unsigned bytes)
{
    const auto one = [bytes](int i) {
        return byteAbove2p15(bitCast<float>(__byte_perm(bytes, 0x47000000, 0x7440 + i)));
    };
    return make_float4(one(0), one(1), one(2), one(3));
}

OSGCUDA_DEVICE float toByteAbove2p15(float value)
{
    return fmaf(__saturatef(value), 255 / 256.0F, 0x1p15F);
}

OSGCUDA_DEVICE unsigned packBytes(float4 v)
{
    const auto two = [](float a, float b) {
        return __byte_perm(bitCast<unsigned>(toByteAbove2p15(a)), bitCast<unsigned>(toByteAbove2p15(b)), 0x40);
    };
    return __byte_perm(two(v.x, v.y), two(v.z, v.w), 0x5410);
}

OSGCUDA_DEVICE float roundToByte(float value)
{
    return byteAbove2p15(toByteAbove2p15(value));
}

template <class Vector> OSGCUDA_DEVICE Texel fetchAs(const ImageView& image, int2 p)
{
    const Vector v = tex2D<Vector>(image.handle, float(p.x), float(p.y));
    return {{float(v.x), float(v.y), float(v.z), float(v.w)}};
}

template <class At = int2> OSGCUDA_DEVICE float4 fetch(const ImageView& image, At p)
{
    const Element element = image.format.element;
    if (image.format == Format{})
        return toFloat4(fetchAs<float4>(image, p));
    const Texel stored = isUnsignedInteger(element) ? fetchAs<uint4>(image, p)
                         : isSignedInteger(element) ? fetchAs<int4>(image, p)
                                                    : fetchAs<float4>(image, p);
    return toFloat4(arrange(stored, image.format));
}

template <class T> OSGCUDA_DEVICE PixelBits loadAs(const ImageView& image, int2 p)
{
    const T stored = surf2Dread<T>(image.handle, p.x * int(sizeof(T)), p.y, cudaBoundaryModeZero);
    PixelBits bits{};
    memcpy(&bits, &stored, sizeof(T));
    return bits;
}

template <class T> OSGCUDA_DEVICE void storeAs(const ImageView& image, int2 p, PixelBits bits)
{
    T stored;
    memcpy(&stored, &bits, sizeof(T));
    surf2Dwrite(stored, image.handle, p.x * int(sizeof(T)), p.y, cudaBoundaryModeZero);
}

template <class At = int2> OSGCUDA_DEVICE PixelBits loadBits(const ImageView& image, At p)
{
    switch (pixelBytes(image.format)) {
    case 1: return loadAs<unsigned char>(image, p);
    case 2: return loadAs<unsigned short>(image, p);
    case 4: return loadAs<unsigned>(image, p);
    case 8: return loadAs<uint2>(image, p);
    default: return loadAs<uint4>(image, p);
    }
}

template <class At = int2> OSGCUDA_DEVICE void storeBits(const ImageView& image, At p, PixelBits bits)
{
    switch (pixelBytes(image.format)) {
    case 1: return storeAs<unsigned char>(image, p, bits);
    case 2: return storeAs<unsigned short>(image, p, bits);
    case 4: return storeAs<unsigned>(image, p, bits);
    case 8: return storeAs<uint2>(image, p, bits);
    default: return storeAs<uint4>(image, p, bits);
    }
}

template <class At = int2> OSGCUDA_DEVICE float4 load(const ImageView& image, At p)
{
    return toFloat4(decode(loadBits(image, p), image.format));
}

template <class At = int2> OSGCUDA_DEVICE void store(const ImageView& image, At p, float4 v)
{
    if (image.format == Format{})
        storeAs<unsigned>(image, p, {{packBytes(v)}});
    else
        storeBits(image, p, encode(toTexel(v), image.format));
}

#endif

} // namespace osgCuda::detail

#ifndef __CUDACC__
#include <osgCuda/kernels/cpu/Access.h>
#endif
