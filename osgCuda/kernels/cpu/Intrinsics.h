// CUDA's bit, conversion and fast-math intrinsics. The fast ones are as exact as their ordinary twins.
#pragma once

#include <osgCuda/kernels/Texel.h>

inline int __float_as_int(float x)
{
    return osgCuda::detail::bitCast<int>(x);
}
inline unsigned __float_as_uint(float x)
{
    return osgCuda::detail::bitCast<unsigned>(x);
}
inline float __int_as_float(int x)
{
    return osgCuda::detail::bitCast<float>(x);
}
inline float __uint_as_float(unsigned x)
{
    return osgCuda::detail::bitCast<float>(x);
}
inline long long __double_as_longlong(double x)
{
    return osgCuda::detail::bitCast<long long>(x);
}
inline double __longlong_as_double(long long x)
{
    return osgCuda::detail::bitCast<double>(x);
}

inline int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
inline int __clz(int x)
{
    return x == 0 ? 32 : __builtin_clz(unsigned(x));
}
inline int __clzll(long long x)
{
    return x == 0 ? 64 : __builtin_clzll(static_cast<unsigned long long>(x));
}
inline int __ffs(int x)
{
    return __builtin_ffs(x);
}
inline int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}

inline unsigned long long __brevll(unsigned long long x)
{
    x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
    x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
    return __builtin_bswap64((x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4);
}

inline unsigned __brev(unsigned x)
{
    return unsigned(__brevll(x) >> 32);
}

inline unsigned __vminu2(unsigned a, unsigned b)
{
    return (min(a, b) & 0xffff0000) | min(a & 0xffff, b & 0xffff);
}
inline unsigned __vmaxu2(unsigned a, unsigned b)
{
    return (max(a, b) & 0xffff0000) | max(a & 0xffff, b & 0xffff);
}

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    const unsigned long long bytes = static_cast<unsigned long long>(y) << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; ++i)
        result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return unsigned((static_cast<unsigned long long>(high) << 32 | low) << (shift & 31) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return unsigned((static_cast<unsigned long long>(high) << 32 | low) >> (shift & 31));
}

inline int __mul24(int x, int y)
{
    return int(static_cast<long long>(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8));
}
inline unsigned __umul24(unsigned x, unsigned y)
{
    return (x & 0xffffff) * (y & 0xffffff);
}
inline int __mulhi(int x, int y)
{
    return int(static_cast<long long>(x) * y >> 32);
}
inline unsigned __umulhi(unsigned x, unsigned y)
{
    return unsigned(static_cast<unsigned long long>(x) * y >> 32);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y)
{
    return static_cast<unsigned __int128>(x) * y >> 64;
}
inline unsigned __sad(int x, int y, unsigned z)
{
    return unsigned(max(x, y)) - unsigned(min(x, y)) + z;
}
inline unsigned __usad(unsigned x, unsigned y, unsigned z)
{
    return max(x, y) - min(x, y) + z;
}

// Unlike a cast on the host, these saturate, and NaN gives 0.
#define OSGCUDA_ROUNDING(mode, function)                                                                               \
    inline int __double2int_##mode(double x)                                                                           \
    {                                                                                                                  \
        return x != x ? 0 : int(fmin(fmax(function(x), -0x1p31), 0x1p31 - 1));                                         \
    }                                                                                                                  \
    inline unsigned __double2uint_##mode(double x)                                                                     \
    {                                                                                                                  \
        return unsigned(fmin(fmax(function(x), 0.0), 0x1p32 - 1));                                                     \
    }                                                                                                                  \
    inline int __float2int_##mode(float x)                                                                             \
    {                                                                                                                  \
        return __double2int_##mode(x);                                                                                 \
    }                                                                                                                  \
    inline unsigned __float2uint_##mode(float x)                                                                       \
    {                                                                                                                  \
        return __double2uint_##mode(x);                                                                                \
    }

OSGCUDA_ROUNDING(rn, rint)
OSGCUDA_ROUNDING(rz, trunc)
OSGCUDA_ROUNDING(rd, floor)
OSGCUDA_ROUNDING(ru, ceil)
#undef OSGCUDA_ROUNDING

inline float __int2float_rn(int x)
{
    return float(x);
}
inline float __uint2float_rn(unsigned x)
{
    return float(x);
}
inline float __double2float_rn(double x)
{
    return float(x);
}
inline float __saturatef(float x)
{
    return osgCuda::detail::limit(x, 0, 1);
}

namespace osgCuda::detail {

/// Keeps the compiler from fusing an operation into a multiply-add, as CUDA promises for these.
template <class Real> Real unfused(Real x)
{
    __asm__("" : "+m"(x));
    return x;
}

} // namespace osgCuda::detail

inline float __fadd_rn(float x, float y)
{
    return osgCuda::detail::unfused(x) + osgCuda::detail::unfused(y);
}
inline float __fsub_rn(float x, float y)
{
    return __fadd_rn(x, -y);
}
inline float __fmul_rn(float x, float y)
{
    return osgCuda::detail::unfused(x * y);
}
inline double __dadd_rn(double x, double y)
{
    return osgCuda::detail::unfused(x) + osgCuda::detail::unfused(y);
}
inline double __dsub_rn(double x, double y)
{
    return __dadd_rn(x, -y);
}
inline double __dmul_rn(double x, double y)
{
    return osgCuda::detail::unfused(x * y);
}
inline float __fdiv_rn(float x, float y)
{
    return x / y;
}
inline float __fmaf_rn(float x, float y, float z)
{
    return fmaf(x, y, z);
}
inline float __frcp_rn(float x)
{
    return 1 / x;
}
inline float __fsqrt_rn(float x)
{
    return sqrtf(x);
}
inline float __frsqrt_rn(float x)
{
    return float(rsqrt(double(x)));
}
inline float __fdividef(float x, float y)
{
    return x / y;
}
inline float __expf(float x)
{
    return expf(x);
}
inline float __exp10f(float x)
{
    return exp10f(x);
}
inline float __logf(float x)
{
    return logf(x);
}
inline float __log2f(float x)
{
    return log2f(x);
}
inline float __log10f(float x)
{
    return log10f(x);
}
inline float __powf(float x, float y)
{
    return exp2f(y * log2f(x));
}
inline float __sinf(float x)
{
    return sinf(x);
}
inline float __cosf(float x)
{
    return cosf(x);
}
inline float __tanf(float x)
{
    return tanf(x);
}
inline void __sincosf(float x, float* s, float* c)
{
    sincosf(x, s, c);
}

template <class T> T __ldg(const T* address)
{
    return *address;
}
