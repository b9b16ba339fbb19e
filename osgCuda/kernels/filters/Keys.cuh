// Pixels as numbers to compare. They are never converted, so a filter that only picks among them is exact in every
// format, and narrow channels go two to an instruction.
#pragma once

#include <osgCuda/kernels/Tile.cuh>

namespace osgCuda::detail {

/// Turns each channel into an unsigned number of the same order, or with `Back` undoes that. NaNs come at the ends.
template <class P, bool Back = false> OSGCUDA_DEVICE PixelBits ordered(PixelBits bits)
{
    constexpr int size = elementBytes(P::element);
    constexpr unsigned signs = size == 1 ? 0x80808080U : size == 2 ? 0x80008000U : 0x80000000U;
#pragma unroll
    for (unsigned& word : bits.word) {
        const unsigned negative = (Back ? ~word : word) & signs;
        if (isFloat(P::element))
            word ^= signs | (negative - (negative >> (8 * size - 1)));
        else if (isSigned(P::element))
            word ^= signs;
    }
    return bits;
}

template <class P> struct Keys
{
    using Image = Output;
    static constexpr int size = elementBytes(P::element);
    static constexpr int count = size == 4 ? P::channels : (P::channels + 1) / 2;

    /// One channel of 32 bits each, or two of 16. A byte is the upper half of 16 bits, whose lower half cannot change
    /// which byte wins and so may hold anything.
    unsigned word[count];

    OSGCUDA_DEVICE static unsigned least(unsigned a, unsigned b) { return size == 4 ? min(a, b) : __vminu2(a, b); }
    OSGCUDA_DEVICE static unsigned greatest(unsigned a, unsigned b) { return size == 4 ? max(a, b) : __vmaxu2(a, b); }

    OSGCUDA_DEVICE static Keys of(PixelBits bits)
    {
        bits = ordered<P>(bits);
        const unsigned first = bits.word[0];
        if (size == 1)
            bits = {{P::channels == 4 ? first : __byte_perm(first, 0, 0x1100), first << 8}};
        return make([&](int i) { return bits.word[i]; });
    }

    /// Replicates the edge.
    OSGCUDA_DEVICE static Keys read(const Output& image, int2 p) { return of(P::load(image, clampTo(image, p))); }

    template <class Word> OSGCUDA_DEVICE static Keys make(Word each)
    {
        Keys keys;
#pragma unroll
        for (int i = 0; i < count; ++i)
            keys.word[i] = each(i);
        return keys;
    }

    template <class To> OSGCUDA_DEVICE PixelBits as() const
    {
        PixelBits bits{};
#pragma unroll
        for (int i = 0; i < count; ++i)
            bits.word[i] = word[i];
        if (size == 1)
            bits = {{__byte_perm(bits.word[0], bits.word[1], P::channels == 4 ? 0x3715 : 0x4431)}};
        return converted<P, To>(ordered<P, true>(bits));
    }
};

} // namespace osgCuda::detail
