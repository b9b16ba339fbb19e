// The median of each channel over a square.
#pragma once

#include <osgCuda/kernels/filters/Keys.cuh>

namespace osgCuda::detail {

/// Words of Keys<P> in rising order. Everything on them unrolls into a network of minima and maxima, from which the
/// compiler drops what no median needs and shares what neighbours have in common.
template <class P, int Count> struct Sorted
{
    unsigned at[Count > 0 ? Count : 1];

    template <int First> OSGCUDA_DEVICE Sorted<P, (Count + 1 - First) / 2> everyOther() const
    {
        Sorted<P, (Count + 1 - First) / 2> half;
#pragma unroll
        for (int i = First; i < Count; i += 2)
            half.at[i / 2] = at[i];
        return half;
    }
};

/// Batcher's odd-even merge, for any two lengths.
template <class P, int M, int N> OSGCUDA_DEVICE Sorted<P, M + N> merge(const Sorted<P, M>& a, const Sorted<P, N>& b)
{
    if constexpr (M == 0) {
        return b;
    } else if constexpr (N == 0) {
        return a;
    } else if constexpr (M + N == 2) {
        return {{Keys<P>::least(a.at[0], b.at[0]), Keys<P>::greatest(a.at[0], b.at[0])}};
    } else {
        const auto even = merge(a.template everyOther<0>(), b.template everyOther<0>());
        const auto odd = merge(a.template everyOther<1>(), b.template everyOther<1>());
        constexpr int odds = M / 2 + N / 2;
        constexpr int evens = M + N - odds;
        Sorted<P, M + N> all;
        all.at[0] = even.at[0];
        all.at[M + N - 1] = evens == odds ? odd.at[odds - 1] : even.at[evens - 1];
#pragma unroll
        for (int i = 0; i < (evens == odds ? odds - 1 : odds); ++i) {
            all.at[2 * i + 1] = Keys<P>::least(odd.at[i], even.at[i + 1]);
            all.at[2 * i + 2] = Keys<P>::greatest(odd.at[i], even.at[i + 1]);
        }
        return all;
    }
}

/// Merges `Count` lists, in halves of whole `Unit`s.
template <int Count, int Unit = 1, class List> OSGCUDA_DEVICE auto mergeAll(const List* lists)
{
    constexpr int half = Count <= Unit ? Count / 2 : Count / Unit / 2 * Unit;
    if constexpr (Count == 1)
        return lists[0];
    else
        return merge(mergeAll<half, Unit>(lists), mergeAll<Count - half, Unit>(lists + half));
}

/// The median of both together: the least of the greatest values of all ways to take just over half.
template <class P, int M, int N> OSGCUDA_DEVICE unsigned medianOf(const Sorted<P, M>& many, const Sorted<P, N>& few)
{
    constexpr int middle = (M + N) / 2;
    unsigned median = many.at[middle];
#pragma unroll
    for (int i = 0; i < N; ++i)
        median = Keys<P>::least(median, Keys<P>::greatest(few.at[i], many.at[middle - 1 - i]));
    return median;
}

/// For a small radius. Two pixels above each other have all rows but one in common, which are merged once.
template <class From, class To, int Radius, int Width, int Height>
OSGCUDA_DEVICE void medianTile(const Output& in, const Output& out)
{
    static_assert(Radius > 0 && Height % 2 == 0);
    constexpr int side = 2 * Radius + 1;
    const int2 corner = tileCorner<Width, Height>();
    if (!contains(out, corner))
        return;
    Tile<From, Width, Height, Radius> window;
    window.load(in, corner);

    Tile<To, Width, Height> tile;
#pragma unroll
    for (int x = 0; x < Width; ++x) {
        Keys<From> medians[Height];
#pragma unroll
        for (int word = 0; word < Keys<From>::count; ++word) {
            Sorted<From, side> rows[Height + 2 * Radius];
#pragma unroll
            for (int y = 0; y < Height + 2 * Radius; ++y) {
                Sorted<From, 1> row[side];
#pragma unroll
                for (int i = 0; i < side; ++i)
                    row[i].at[0] = Keys<From>::of(window.bits[y][x + i]).word[word];
                rows[y] = mergeAll<side>(row);
            }
#pragma unroll
            for (int y = 0; y < Height; y += 2) {
                const auto common = mergeAll<side - 1, 2>(rows + y + 1);
                medians[y].word[word] = medianOf(common, rows[y]);
                medians[y + 1].word[word] = medianOf(common, rows[y + side]);
            }
        }
#pragma unroll
        for (int y = 0; y < Height; ++y)
            tile.bits[y][x] = medians[y].template as<To>();
    }
    tile.store(out, corner);
}

/// For any radius: finds the median two bits at a time from the top, by counting what lies below each candidate.
template <class From, class To> OSGCUDA_DEVICE void medianPixel(const Output& in, const Output& out, int radius)
{
    constexpr int size = elementBytes(From::element);
    const int2 p = pixel();
    if (!contains(out, p))
        return;
    unsigned median[From::channels] = {};
    for (int bit = 8 * size - 2; bit >= 0; bit -= 2) {
        int below[From::channels][3] = {};
        for (int y = -radius; y <= radius; ++y)
            for (int x = -radius; x <= radius; ++x) {
                const PixelBits keys = ordered<From>(From::load(in, clampTo(in, p + make_int2(x, y))));
#pragma unroll
                for (unsigned i = 0; i < 3 * From::channels; ++i)
                    below[i / 3][i % 3] += channelBits(keys, size, i / 3) < (median[i / 3] | (i % 3 + 1) << bit);
            }
        const int half = 2 * radius * (radius + 1);
#pragma unroll
        for (int i = 0; i < From::channels; ++i)
            median[i] |= unsigned((below[i][0] <= half) + (below[i][1] <= half) + (below[i][2] <= half)) << bit;
    }

    PixelBits bits{};
#pragma unroll
    for (int i = 0; i < From::channels; ++i)
        bits.word[i * size / 4] |= median[i] << (i * size % 4 * 8);
    To::store(out, p, converted<From, To>(ordered<From, true>(bits)));
}

} // namespace osgCuda::detail
