// <cuda_fp16.h>. A float has enough bits that rounding its sum, product or quotient to half is exact.
#pragma once

#include <osgCuda/kernels/Texel.h>

struct __half
{
    unsigned short bits;

    __half() = default;
    template <class Number, class = decltype(float(Number()))>
    __half(Number value) : bits(static_cast<unsigned short>(osgCuda::detail::floatToHalf(float(value))))
    {
    }

    operator float() const { return osgCuda::detail::halfToFloat(bits); }
};

struct alignas(4) __half2
{
    __half x, y;
};

typedef __half half;
typedef __half2 half2;

inline __half __float2half(float x)
{
    return x;
}
inline __half __float2half_rn(float x)
{
    return x;
}
inline __half __int2half_rn(int x)
{
    return x;
}
inline float __half2float(__half x)
{
    return x;
}
inline int __half2int_rn(__half x)
{
    return __float2int_rn(x);
}
inline unsigned short __half_as_ushort(__half x)
{
    return x.bits;
}
inline __half __ushort_as_half(unsigned short bits)
{
    return osgCuda::detail::bitCast<__half>(bits);
}

inline __half2 make_half2(__half x, __half y)
{
    return {x, y};
}
inline __half2 __halves2half2(__half x, __half y)
{
    return {x, y};
}
inline __half2 __floats2half2_rn(float x, float y)
{
    return {x, y};
}
inline __half2 __float2half2_rn(float x)
{
    return {x, x};
}
inline __half2 __float22half2_rn(float2 v)
{
    return {v.x, v.y};
}
inline float2 __half22float2(__half2 v)
{
    return {v.x, v.y};
}
inline __half __low2half(__half2 v)
{
    return v.x;
}
inline __half __high2half(__half2 v)
{
    return v.y;
}
inline float __low2float(__half2 v)
{
    return v.x;
}
inline float __high2float(__half2 v)
{
    return v.y;
}

#define OSGCUDA_HALF_ARITHMETIC(op, assign, name, name2)                                                               \
    inline __half operator op(__half a, __half b)                                                                      \
    {                                                                                                                  \
        return float(a) op float(b);                                                                                   \
    }                                                                                                                  \
    inline __half2 operator op(__half2 a, __half2 b)                                                                   \
    {                                                                                                                  \
        return {a.x op b.x, a.y op b.y};                                                                               \
    }                                                                                                                  \
    inline __half& operator assign(__half& a, __half b)                                                                \
    {                                                                                                                  \
        return a = a op b;                                                                                             \
    }                                                                                                                  \
    inline __half2& operator assign(__half2& a, __half2 b)                                                             \
    {                                                                                                                  \
        return a = a op b;                                                                                             \
    }                                                                                                                  \
    inline __half name(__half a, __half b)                                                                             \
    {                                                                                                                  \
        return a op b;                                                                                                 \
    }                                                                                                                  \
    inline __half2 name2(__half2 a, __half2 b)                                                                         \
    {                                                                                                                  \
        return a op b;                                                                                                 \
    }

OSGCUDA_HALF_ARITHMETIC(+, +=, __hadd, __hadd2)
OSGCUDA_HALF_ARITHMETIC(-, -=, __hsub, __hsub2)
OSGCUDA_HALF_ARITHMETIC(*, *=, __hmul, __hmul2)
OSGCUDA_HALF_ARITHMETIC(/, /=, __hdiv, __h2div)
#undef OSGCUDA_HALF_ARITHMETIC

inline __half operator-(__half x)
{
    return -float(x);
}
inline __half __hneg(__half x)
{
    return -x;
}
inline __half __habs(__half x)
{
    return fabsf(x);
}
inline __half __hmin(__half a, __half b)
{
    return fminf(a, b);
}
inline __half __hmax(__half a, __half b)
{
    return fmaxf(a, b);
}
inline __half __hfma(__half a, __half b, __half c)
{
    return fmaf(a, b, c);
}
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c)
{
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
inline __half hsqrt(__half x)
{
    return sqrtf(x);
}
inline __half hexp(__half x)
{
    return expf(x);
}
inline __half hlog(__half x)
{
    return logf(x);
}

inline bool __heq(__half a, __half b)
{
    return float(a) == float(b);
}
inline bool __hlt(__half a, __half b)
{
    return float(a) < float(b);
}
inline bool __hle(__half a, __half b)
{
    return float(a) <= float(b);
}
inline bool __hgt(__half a, __half b)
{
    return __hlt(b, a);
}
inline bool __hge(__half a, __half b)
{
    return __hle(b, a);
}
inline bool __hne(__half a, __half b)
{
    return __hlt(a, b) || __hlt(b, a);
}
inline bool __hisnan(__half x)
{
    return !__heq(x, x);
}
