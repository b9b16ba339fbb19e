// Each axis by itself: bilinear where it grows, the mean of the covered area where it shrinks.
#pragma once

#include <osgCuda/kernels/filters/Values.cuh>

namespace osgCuda::detail {

/// The pixels of one axis that make up one of the result. Whole numbers keep this exact at any size.
struct Footprint
{
    int first;
    int last;
    int start; ///< Of what is covered, where an input pixel is `step` long.
    int step;
    int covered; ///< The sum of the weights.

    OSGCUDA_DEVICE Footprint(int index, int from, int to)
    {
        // Bilinear weights are those of a box one input pixel wide, around the result's centre.
        const bool grows = to > from;
        step = grows ? 2 * to : to;
        covered = grows ? step : from;
        start = grows ? max(0, min(int((2LL * index + 1) * from - to), (from - 1) * step)) : index * from;
        first = start / step;
        last = int((start + covered - 1LL) / step);
    }

    OSGCUDA_DEVICE float weight(int pixel) const
    {
        const int offset = start - pixel * step;
        return float(min(offset + covered, step) - max(offset, 0));
    }
};

template <class From, class To> OSGCUDA_DEVICE void resize(const Input& in, const Output& out)
{
    const int2 p = pixel();
    if (!contains(out, p))
        return;
    const Footprint columns(p.x, in.width, out.width);
    const Footprint rows(p.y, in.height, out.height);
    Values<From> sum{};
    for (int y = rows.first; y <= rows.last; ++y) {
        Values<From> row{};
#pragma unroll 4
        for (int x = columns.first; x <= columns.last; ++x)
            row = row.plus(Values<From>::read(in, make_int2(x, y)), columns.weight(x) / float(columns.covered));
        sum = sum.plus(row, rows.weight(y) / float(rows.covered));
    }
    To::store(out, p, To::encode(sum.value()));
}

template <class From, class To, int Width, int Height> OSGCUDA_DEVICE void copy(const Output& in, const Output& out)
{
    const int2 corner = tileCorner<Width, Height>();
    if (!contains(out, corner))
        return;
    Tile<From, Width, Height> from;
    from.load(in, corner);
    Tile<To, Width, Height> to;
#pragma unroll
    for (int i = 0; i < Width * Height; ++i)
        to.bits[i / Width][i % Width] = converted<From, To>(from.bits[i / Width][i % Width]);
    to.store(out, corner);
}

} // namespace osgCuda::detail
