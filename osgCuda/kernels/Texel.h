// The conversion between a pixel's bits and its values, written once for the host and every backend.
#pragma once

#include <osgCuda/kernels/Abi.h>

#if !defined(__CUDACC__) && !defined(OSGCUDA_CPU)
#include <cmath>
#include <cstring>
#endif

namespace osgCuda::detail {

/// One pixel as stored, from the lowest byte of the first word.
struct PixelBits
{
    unsigned word[4];
};

struct Texel
{
    float channel[4];
};

template <class To, class From> OSGCUDA_DEVICE To bitCast(From from)
{
    static_assert(sizeof(To) == sizeof(From), "sizes differ");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

OSGCUDA_DEVICE float halfToFloat(unsigned bits)
{
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
    return value;
#else
    const unsigned sign = (bits & 0x8000U) << 16U;
    const unsigned magnitude = (bits & 0x7fffU) << 13U;
    if ((bits & 0x7c00U) == 0x7c00U)
        return bitCast<float>(sign | magnitude | 0x7f800000U);
    // The product moves the exponent's bias from 15 to 127, and normalizes subnormals.
    return bitCast<float>(sign | bitCast<unsigned>(bitCast<float>(magnitude) * 0x1p112F));
#endif
}

/// Rounds to nearest, ties to even.
OSGCUDA_DEVICE unsigned floatToHalf(float value)
{
#ifdef __CUDA_ARCH__
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const unsigned sign = bitCast<unsigned>(value) >> 16U & 0x8000U;
    const unsigned magnitude = bitCast<unsigned>(value) & 0x7fffffffU;
    if (magnitude > 0x7f800000U)
        return 0x7fffU;
    if (bitCast<float>(magnitude) >= 65520.0F)
        return sign | 0x7c00U;
    if (bitCast<float>(magnitude) < 0x1p-14F)
        return sign | static_cast<unsigned>(rintf(bitCast<float>(magnitude) * 0x1p24F));
    return sign | (magnitude - (112U << 23U) + 0xfffU + (magnitude >> 13U & 1U)) >> 13U;
#endif
}

/// NaN gives 0.
OSGCUDA_DEVICE float limit(float value, float low, float high)
{
    return value > low ? (value < high ? value : high) : (value <= low ? low : 0.0F);
}

OSGCUDA_DEVICE float srgbToLinear(float v)
{
    return v <= 0.04045F ? v / 12.92F : powf((v + 0.055F) / 1.055F, 2.4F);
}
OSGCUDA_DEVICE float linearToSrgb(float v)
{
    return v <= 0.0031308F ? v * 12.92F : 1.055F * powf(v, 1 / 2.4F) - 0.055F;
}

OSGCUDA_DEVICE unsigned channelBits(const PixelBits& bits, int bytes, int channel)
{
    if (bytes == 1)
        return bits.word[0] >> (8 * channel) & 0xffU;
    return bytes == 2 ? bits.word[channel / 2] >> (16 * (channel % 2)) & 0xffffU : bits.word[channel];
}

/// Leaves sRGB's curve to arrange(), as CUDA's texture unit does.
OSGCUDA_DEVICE float decodeChannel(unsigned bits, Element element)
{
    switch (element) {
    case Element::Unorm8:
    case Element::Srgb8: return static_cast<float>(bits) / 255.0F;
    case Element::Unorm16: return static_cast<float>(bits) / 65535.0F;
    case Element::Snorm8: return limit(static_cast<float>(static_cast<signed char>(bits)) / 127.0F, -1, 1);
    case Element::Snorm16: return limit(static_cast<float>(static_cast<short>(bits)) / 32767.0F, -1, 1);
    case Element::Half: return halfToFloat(bits);
    case Element::Float: return bitCast<float>(bits);
    case Element::Int8: return static_cast<float>(static_cast<signed char>(bits));
    case Element::Int16: return static_cast<float>(static_cast<short>(bits));
    case Element::Int32: return static_cast<float>(static_cast<int>(bits));
    default: return static_cast<float>(bits);
    }
}

OSGCUDA_DEVICE unsigned roundedBits(float value)
{
    return static_cast<unsigned>(static_cast<int>(rintf(value)));
}

OSGCUDA_DEVICE unsigned encodeChannel(float value, Element element)
{
    switch (element) {
    case Element::Unorm8:
    case Element::Srgb8: return bitCast<unsigned>(fmaf(limit(value, 0, 1), 255.0F, 0x1p23F)) & 0xffU; // One rounding.
    case Element::Unorm16: return roundedBits(limit(value, 0, 1) * 65535.0F);
    case Element::Snorm8: return roundedBits(limit(value, -1, 1) * 127.0F) & 0xffU;
    case Element::Snorm16: return roundedBits(limit(value, -1, 1) * 32767.0F) & 0xffffU;
    case Element::Half: return floatToHalf(value);
    case Element::Float: return bitCast<unsigned>(value);
    case Element::Uint8: return roundedBits(limit(value, 0, 255));
    case Element::Uint16: return roundedBits(limit(value, 0, 65535));
    case Element::Int8: return roundedBits(limit(value, -128, 127)) & 0xffU;
    case Element::Int16: return roundedBits(limit(value, -32768, 32767)) & 0xffffU;
    case Element::Int32: return value >= 0x1p31F ? 0x7fffffffU : roundedBits(limit(value, -0x1p31F, 0x1p31F));
    default: return value >= 0x1p32F ? 0xffffffffU : static_cast<unsigned>(rintf(limit(value, 0, 0x1p32F)));
    }
}

/// From the stored channels to red, green, blue and alpha as GLSL sees them.
OSGCUDA_DEVICE Texel arrange(Texel stored, Format format)
{
    float* c = stored.channel;
    if (format.element == Element::Srgb8)
        for (int i = 0; i < 3; ++i)
            c[i] = srgbToLinear(c[i]);
    switch (format.layout) {
    case Layout::R: return {{c[0], 0, 0, 1}};
    case Layout::Luminance: return {{c[0], c[0], c[0], 1}};
    case Layout::Alpha: return {{0, 0, 0, c[0]}};
    case Layout::Intensity: return {{c[0], c[0], c[0], c[0]}};
    case Layout::RG: return {{c[0], c[1], 0, 1}};
    case Layout::LuminanceAlpha: return {{c[0], c[0], c[0], c[1]}};
    case Layout::RGB: return {{c[0], c[1], c[2], 1}};
    default: return stored;
    }
}

OSGCUDA_DEVICE Texel decode(const PixelBits& bits, Format format)
{
    Texel stored{};
    for (int i = 0; i < 4; ++i)
        stored.channel[i] = decodeChannel(channelBits(bits, elementBytes(format.element), i), format.element);
    return arrange(stored, format);
}

/// The reverse of arrange().
OSGCUDA_DEVICE Texel toStored(Texel value, Format format)
{
    float* c = value.channel;
    if (format.element == Element::Srgb8)
        for (int i = 0; i < 3; ++i)
            c[i] = linearToSrgb(limit(c[i], 0, 1));
    if (format.layout == Layout::Alpha)
        c[0] = c[3];
    else if (format.layout == Layout::LuminanceAlpha)
        c[1] = c[3];
    else if (format.layout == Layout::RGB)
        c[3] = 1;
    return value;
}

/// Only the first pixelBytes(format) bytes mean anything.
OSGCUDA_DEVICE PixelBits encode(Texel value, Format format)
{
    const Texel stored = toStored(value, format);
    unsigned b[4];
    for (int i = 0; i < 4; ++i)
        b[i] = encodeChannel(stored.channel[i], format.element);
    switch (elementBytes(format.element)) {
    case 1: return {{b[0] | b[1] << 8U | b[2] << 16U | b[3] << 24U, 0, 0, 0}};
    case 2: return {{b[0] | b[1] << 16U, b[2] | b[3] << 16U, 0, 0}};
    default: return {{b[0], b[1], b[2], b[3]}};
    }
}

} // namespace osgCuda::detail
