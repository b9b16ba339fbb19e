// What generated kernels build on: pixels whose format the compiler knows, moved several at a time.
#pragma once

#include <osgCuda/Kernel.cuh>

namespace osgCuda::detail {

/// A format as a type, by the numbers of its Element and Layout. Positions are inside the image.
template <int E, int L> struct Pixel
{
    static constexpr Element element = Element(E);
    static constexpr Layout layout = Layout(L);
    static constexpr int channels = storedChannels(layout);
    static constexpr int bytes = elementBytes(element) * channels;

    OSGCUDA_DEVICE static Format format() { return {element, layout}; }
    OSGCUDA_DEVICE static ImageView typed(const ImageView& v) { return {v.handle, v.width, v.height, format()}; }

    OSGCUDA_DEVICE static float4 decode(PixelBits bits)
    {
        if constexpr (element == Element::Unorm8)
            return toFloat4(arrange(toTexel(unpackBytes(bits.word[0])), format()));
        else
            return toFloat4(detail::decode(bits, format()));
    }

    OSGCUDA_DEVICE static PixelBits encode(float4 value)
    {
        if constexpr (element == Element::Unorm8) {
            const float4 v = toFloat4(toStored(toTexel(value), format()));
            return {{packBytes(channels == 4 ? v : make_float4(v.x, channels == 2 ? v.y : 0, 0, 0))}};
        } else {
            return detail::encode(toTexel(value), format());
        }
    }

    /// What reading gives after writing `value`. `zero` is one that the compiler cannot see through, so that it does
    /// not contract a product before this point with a sum after it.
    OSGCUDA_DEVICE static float4 rounded(float4 value, unsigned zero)
    {
        if constexpr (element == Element::Unorm8) {
            Texel stored = toStored(toTexel(value), format());
            for (float& channel : stored.channel)
                channel = roundToByte(channel);
            return toFloat4(arrange(stored, format()));
        } else {
            PixelBits bits = encode(value);
            for (unsigned& word : bits.word)
                word ^= element == Element::Float ? zero : 0;
            return decode(bits);
        }
    }

    /// Through the texture unit, which converts for free.
    OSGCUDA_DEVICE static float4 fetch(const Input& image, int2 p)
    {
#ifdef __CUDACC__
        return detail::fetch(typed(image), p); // It clamps by itself.
#else
        return decode(loadBits(typed(image), clampTo(image, p)));
#endif
    }

    OSGCUDA_DEVICE static PixelBits load(const Output& image, int2 p)
    {
        return loadBits(typed(image), p);
    }
    OSGCUDA_DEVICE static void store(const Output& image, int2 p, PixelBits bits)
    {
        storeBits(typed(image), p, bits);
    }
};

/// `Count` pixels of one row, from an x that is a multiple of `Count`, a power of two. A GPU moves up to 16 bytes of
/// them in one access: PTX defines a surface access by bytes and their alignment, whatever the pixel's size.
template <class P, int Count> struct Run
{
#ifdef __CUDACC__
    static constexpr int perAccess = Count * P::bytes < 16 ? Count : 16 / P::bytes;
#else
    static constexpr int perAccess = 1;
#endif

    OSGCUDA_DEVICE static void load(const Output& image, int2 p, PixelBits* pixels)
    {
#pragma unroll
        for (int first = 0; first < Count; first += perAccess) {
            const PixelBits wide = loadBits(widened(image), make_int2((p.x + first) / perAccess, p.y));
#pragma unroll
            for (int i = 0; i < perAccess; ++i)
#pragma unroll
                for (int word = 0; word < words; ++word)
                    pixels[first + i].word[word] = wide.word[i * P::bytes / 4 + word] >> shift(i) & mask;
        }
    }

    OSGCUDA_DEVICE static void store(const Output& image, int2 p, const PixelBits* pixels)
    {
#pragma unroll
        for (int first = 0; first < Count; first += perAccess) {
            PixelBits wide{};
#pragma unroll
            for (int i = 0; i < perAccess; ++i)
#pragma unroll
                for (int word = 0; word < words; ++word)
                    wide.word[i * P::bytes / 4 + word] |= (pixels[first + i].word[word] & mask) << shift(i);
            storeBits(widened(image), make_int2((p.x + first) / perAccess, p.y), wide);
        }
    }

private:
    static constexpr int words = (P::bytes + 3) / 4;
    static constexpr unsigned mask = P::bytes == 1 ? 0xffU : P::bytes == 2 ? 0xffffU : ~0U;

    OSGCUDA_DEVICE static int shift(int pixel)
    {
        return pixel * P::bytes % 4 * 8;
    }

    /// The image as one whose pixels have the size of an access.
    OSGCUDA_DEVICE static ImageView widened(const Output& image)
    {
        constexpr int bytes = perAccess * P::bytes;
        const Element element = bytes == 1 ? Element::Uint8 : bytes == 2 ? Element::Uint16 : Element::Uint32;
        const Layout layout = bytes == 16 ? Layout::RGBA : bytes == 8 ? Layout::RG : Layout::R;
        return {image.handle, image.width, image.height, {element, layout}};
    }
};

/// The lower left pixel of this thread's tile.
template <int Width, int Height> OSGCUDA_DEVICE int2 tileCorner()
{
    return make_int2(pixel().x * Width, pixel().y * Height);
}

/// A thread's rectangle of pixels and a margin around it, in registers. Its corner is inside the image.
template <class P, int Width, int Height, int Margin = 0> struct Tile
{
    PixelBits bits[Height + 2 * Margin][Width + 2 * Margin] = {};

    /// Replicates the image's edge.
    OSGCUDA_DEVICE void load(const Output& image, int2 corner)
    {
        const auto y = [&](int row) { return max(0, min(corner.y + row - Margin, image.height - 1)); };
        const auto one = [&](int row, int column) {
            const int x = max(0, min(corner.x + column - Margin, image.width - 1));
            bits[row][column] = P::load(image, make_int2(x, y(row)));
        };
        // One branch around all loads, so that they are in flight together.
        if (Width == 1 || corner.x + Width <= image.width) {
#pragma unroll
            for (int row = 0; row < Height + 2 * Margin; ++row)
                Run<P, Width>::load(image, make_int2(corner.x, y(row)), &bits[row][Margin]);
        } else {
#pragma unroll
            for (int i = 0; i < (Height + 2 * Margin) * Width; ++i)
                one(i / Width, Margin + i % Width);
        }
#pragma unroll
        for (int row = 0; row < Height + 2 * Margin; ++row)
#pragma unroll
            for (int i = 0; i < Margin; ++i) {
                one(row, i);
                one(row, Margin + Width + i);
            }
    }

    /// Leaves out what is beyond the image.
    OSGCUDA_DEVICE void store(const Output& image, int2 corner) const
    {
        static_assert(Margin == 0);
        if (Width == 1 || corner.x + Width <= image.width) {
#pragma unroll
            for (int row = 0; row < Height; ++row)
                if (row == 0 || corner.y + row < image.height)
                    Run<P, Width>::store(image, make_int2(corner.x, corner.y + row), bits[row]);
        } else {
#pragma unroll
            for (int i = 0; i < Height * Width; ++i)
                if (const int2 p = corner + make_int2(i % Width, i / Width); contains(image, p))
                    P::store(image, p, bits[i / Width][i % Width]);
        }
    }
};

/// A pixel in another format. In its own, it keeps every bit.
template <class From, class To> OSGCUDA_DEVICE PixelBits converted(PixelBits bits)
{
    return From::element == To::element && From::layout == To::layout ? bits : To::encode(From::decode(bits));
}

} // namespace osgCuda::detail
