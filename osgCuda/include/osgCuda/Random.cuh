// Random numbers for kernels. They are made with integers alone, and so have the same bits on every backend.
#pragma once

#include <osgCuda/kernels/Abi.h>

namespace osgCuda {

/// A stream of Philox4x32-10 whose key is (seed, frame), and whose counter is (0, 0, the element's two words).
class Random
{
public:
    OSGCUDA_DEVICE Random(unsigned seed, unsigned frame, unsigned long long element)
        : _seed(seed), _frame(frame), _low(unsigned(element)), _high(unsigned(element >> 32))
    {
    }
    OSGCUDA_DEVICE Random(unsigned seed, unsigned frame, int2 pixel)
        : _seed(seed), _frame(frame), _low(unsigned(pixel.x)), _high(unsigned(pixel.y))
    {
    }

    OSGCUDA_DEVICE unsigned bits()
    {
        if (_used % 4 == 0)
            refill();
        ++_used;
        const unsigned next = _words.x;
        _words = make_uint4(_words.y, _words.z, _words.w, 0);
        return next;
    }

    /// From 0 up to but without 1, in steps of 2^-24. It takes one word.
    OSGCUDA_DEVICE float uniform() { return float(bits() >> 8) * 0x1p-24F; }

    /// With mean 0 and deviation 1, by Box and Muller, in steps of 2^-21. It takes two words.
    OSGCUDA_DEVICE float normal()
    {
        const long long radius = radiusOf(bits() | 1);
        const unsigned angle = bits();
        const int size = int(radius * cosineOf(angle << 1) >> 28);
        return float(angle >> 31 != 0 ? -size : size) * 0x1p-21F;
    }

private:
    OSGCUDA_DEVICE void refill()
    {
        uint4 c = make_uint4(_used / 4, 0, _low, _high);
#pragma unroll
        for (unsigned round = 0; round < 10; ++round)
            c = make_uint4(__umulhi(0xCD9E8D57U, c.z) ^ c.y ^ (_seed + round * 0x9E3779B9U), 0xCD9E8D57U * c.z,
                           __umulhi(0xD2511F53U, c.x) ^ c.w ^ (_frame + round * 0xBB67AE85U), 0xD2511F53U * c.x);
        _words = c;
    }

    /// sqrt(-2 ln(u / 2^32)), times 2^19.
    OSGCUDA_DEVICE static long long radiusOf(unsigned u)
    {
        // With u / 2^32 = (1 - t) / 2^n, -ln is n ln 2 + t + t^2 / 2 + ...; here times 2^31.
        const int n = __clz(int(u));
        const unsigned t = 0U - (u << n);
        unsigned series = 0;
#pragma unroll
        for (unsigned k = 24; k > 0; --k)
            series = __umulhi(t, series + 0x80000000U / k);
        const long long square = (n * 1488522236LL + series) << 8;
        // The estimate may differ between devices, by less than the two steps that mend it.
        long long root = int(sqrtf(float(square)));
#pragma unroll
        for (int i = 0; i < 2; ++i)
            root += root * root > square ? -1 : (root + 1) * (root + 1) <= square ? 1 : 0;
        return root;
    }

    /// cos(pi / 2 * a / 2^32), times 2^30.
    OSGCUDA_DEVICE static int cosineOf(unsigned a)
    {
        const unsigned x = __umulhi(__umulhi(a, a), 2649351758U); // A quarter of the angle's square, times 2^32.
        unsigned series = 1U << 30;
#pragma unroll
        for (unsigned k = 7; k > 0; --k)
            series = (1U << 30) - __umulhi(x, series) * 2 / ((2 * k - 1) * k);
        return int(series) > 0 ? int(series) : 0;
    }

    unsigned _seed;
    unsigned _frame;
    unsigned _low;
    unsigned _high;
    unsigned _used = 0;
    uint4 _words = {};
};

} // namespace osgCuda
