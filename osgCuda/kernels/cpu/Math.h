// CUDA's math library, on the host's. As in CUDA, a float argument picks the float function.
#pragma once

namespace osgCuda::detail {

/// What std::pow and its kind compute in, for arguments of mixed types. Only numbers have one.
template <class A, class B> using Promoted = decltype(double(A()) + double(B()));

} // namespace osgCuda::detail

#define OSGCUDA_MATH_1(Result, FloatResult, name)                                                                      \
    extern "C" Result name(double) noexcept;                                                                           \
    extern "C" FloatResult name##f(float) noexcept;                                                                    \
    inline FloatResult name(float x)                                                                                   \
    {                                                                                                                  \
        return name##f(x);                                                                                             \
    }                                                                                                                  \
    /* A file's own overload for int comes before this one, for narrower integers too. */                              \
    template <class = void> Result name(int x)                                                                         \
    {                                                                                                                  \
        return name(double(x));                                                                                        \
    }                                                                                                                  \
    template <class Integer, class = decltype(Integer() % 2), class = char[sizeof(Integer) >= sizeof(int) ? 1 : -1]>   \
    Result name(Integer x)                                                                                             \
    {                                                                                                                  \
        return name(double(x));                                                                                        \
    }

#define OSGCUDA_MATH_2(name)                                                                                           \
    extern "C" double name(double, double) noexcept;                                                                   \
    extern "C" float name##f(float, float) noexcept;                                                                   \
    inline float name(float x, float y)                                                                                \
    {                                                                                                                  \
        return name##f(x, y);                                                                                          \
    }                                                                                                                  \
    template <class A, class B> osgCuda::detail::Promoted<A, B> name(A x, B y)                                         \
    {                                                                                                                  \
        return name(double(x), double(y));                                                                             \
    }

#define OSGCUDA_REAL(name) OSGCUDA_MATH_1(double, float, name)
// clang-format off
OSGCUDA_REAL(sin) OSGCUDA_REAL(cos) OSGCUDA_REAL(tan) OSGCUDA_REAL(asin) OSGCUDA_REAL(acos) OSGCUDA_REAL(atan)
OSGCUDA_REAL(sinh) OSGCUDA_REAL(cosh) OSGCUDA_REAL(tanh) OSGCUDA_REAL(asinh) OSGCUDA_REAL(acosh) OSGCUDA_REAL(atanh)
OSGCUDA_REAL(exp) OSGCUDA_REAL(exp2) OSGCUDA_REAL(exp10) OSGCUDA_REAL(expm1) OSGCUDA_REAL(sqrt) OSGCUDA_REAL(cbrt)
OSGCUDA_REAL(log) OSGCUDA_REAL(log2) OSGCUDA_REAL(log10) OSGCUDA_REAL(log1p) OSGCUDA_REAL(logb) OSGCUDA_REAL(fabs)
OSGCUDA_REAL(floor) OSGCUDA_REAL(ceil) OSGCUDA_REAL(trunc) OSGCUDA_REAL(round) OSGCUDA_REAL(rint)
OSGCUDA_REAL(nearbyint) OSGCUDA_REAL(erf) OSGCUDA_REAL(erfc) OSGCUDA_REAL(tgamma) OSGCUDA_REAL(lgamma)
OSGCUDA_MATH_1(long, long, lround) OSGCUDA_MATH_1(long, long, lrint)
OSGCUDA_MATH_1(long long, long long, llround) OSGCUDA_MATH_1(long long, long long, llrint)
OSGCUDA_MATH_2(pow) OSGCUDA_MATH_2(atan2) OSGCUDA_MATH_2(hypot) OSGCUDA_MATH_2(fmod) OSGCUDA_MATH_2(remainder)
OSGCUDA_MATH_2(copysign) OSGCUDA_MATH_2(fdim) OSGCUDA_MATH_2(nextafter)
#undef OSGCUDA_REAL
#undef OSGCUDA_MATH_1
#undef OSGCUDA_MATH_2

extern "C" {
    // clang-format on
    double fma(double, double, double) noexcept;
    float fmaf(float, float, float) noexcept;
    double ldexp(double, int) noexcept;
    float ldexpf(float, int) noexcept;
    double frexp(double, int*) noexcept;
    float frexpf(float, int*) noexcept;
    double modf(double, double*) noexcept;
    float modff(float, float*) noexcept;
    void sincos(double, double*, double*) noexcept;
    void sincosf(float, float*, float*) noexcept;
}

inline float fma(float x, float y, float z)
{
    return fmaf(x, y, z);
}
inline float ldexp(float x, int exponent)
{
    return ldexpf(x, exponent);
}
inline float frexp(float x, int* exponent)
{
    return frexpf(x, exponent);
}
inline float modf(float x, float* whole)
{
    return modff(x, whole);
}
inline void sincos(float x, float* s, float* c)
{
    sincosf(x, s, c);
}
inline float pow(float x, int y)
{
    return powf(x, float(y));
}

// Spelt out, since the library's are calls that keep loops from vectorizing. A NaN loses to a number.
inline float fminf(float a, float b)
{
    return b < a || a != a ? b : a;
}
inline float fmaxf(float a, float b)
{
    return b > a || a != a ? b : a;
}
inline double fmin(double a, double b)
{
    return b < a || a != a ? b : a;
}
inline double fmax(double a, double b)
{
    return b > a || a != a ? b : a;
}
inline float fmin(float a, float b)
{
    return fminf(a, b);
}
inline float fmax(float a, float b)
{
    return fmaxf(a, b);
}
template <class A, class B> osgCuda::detail::Promoted<A, B> fmin(A a, B b)
{
    return fmin(double(a), double(b));
}
template <class A, class B> osgCuda::detail::Promoted<A, B> fmax(A a, B b)
{
    return fmax(double(a), double(b));
}

#define OSGCUDA_ORDER(Result, A, B)                                                                                    \
    inline Result min(A a, B b)                                                                                        \
    {                                                                                                                  \
        return (Result)b < (Result)a ? b : a;                                                                          \
    }                                                                                                                  \
    inline Result max(A a, B b)                                                                                        \
    {                                                                                                                  \
        return (Result)b > (Result)a ? b : a;                                                                          \
    }

#define OSGCUDA_INTEGER(T)                                                                                             \
    OSGCUDA_ORDER(T, T, T)                                                                                             \
    OSGCUDA_ORDER(unsigned T, unsigned T, unsigned T)                                                                  \
    OSGCUDA_ORDER(unsigned T, T, unsigned T)                                                                           \
    OSGCUDA_ORDER(unsigned T, unsigned T, T)                                                                           \
    inline T abs(T x)                                                                                                  \
    {                                                                                                                  \
        return x < 0 ? -x : x;                                                                                         \
    }

#define OSGCUDA_FLOATING(A, B)                                                                                         \
    inline auto min(A a, B b)                                                                                          \
    {                                                                                                                  \
        return fmin(a, b);                                                                                             \
    }                                                                                                                  \
    inline auto max(A a, B b)                                                                                          \
    {                                                                                                                  \
        return fmax(a, b);                                                                                             \
    }

OSGCUDA_INTEGER(int)
OSGCUDA_INTEGER(long)
OSGCUDA_INTEGER(long long)
OSGCUDA_FLOATING(float, float)
OSGCUDA_FLOATING(float, double)
OSGCUDA_FLOATING(double, float)
OSGCUDA_FLOATING(double, double)
#undef OSGCUDA_ORDER
#undef OSGCUDA_INTEGER
#undef OSGCUDA_FLOATING

inline float abs(float x)
{
    return fabsf(x);
}
inline double abs(double x)
{
    return fabs(x);
}
inline long labs(long x)
{
    return abs(x);
}
inline long long llabs(long long x)
{
    return abs(x);
}
inline unsigned umin(unsigned a, unsigned b)
{
    return min(a, b);
}
inline unsigned umax(unsigned a, unsigned b)
{
    return max(a, b);
}

inline bool isnan(double x)
{
    return x != x;
}
inline bool isinf(double x)
{
    return __builtin_isinf(x);
}
inline bool isfinite(double x)
{
    return __builtin_isfinite(x);
}
inline bool signbit(double x)
{
    return __builtin_signbit(x);
}

inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}
inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}
inline float rsqrt(float x)
{
    return rsqrtf(x);
}
inline float rcbrtf(float x)
{
    return 1 / cbrtf(x);
}
inline float rhypotf(float x, float y)
{
    return 1 / hypotf(x, y);
}
inline float norm3df(float x, float y, float z)
{
    return float(sqrt(double(x) * x + double(y) * y + double(z) * z));
}
inline float rnorm3df(float x, float y, float z)
{
    return 1 / norm3df(x, y, z);
}
inline float fdividef(float x, float y)
{
    return x / y;
}
inline float normcdff(float x)
{
    return float(0.5 * erfc(-x * 0.70710678118654752440));
}

/// Folded into a quarter turn first, so that whole numbers give exact zeros.
inline double sinpi(double x)
{
    const double turn = remainder(x, 2.0);
    return sin(3.14159265358979323846 * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

inline double cospi(double x)
{
    return sinpi(0.5 - fabs(remainder(x, 2.0)));
}
inline float sinpif(float x)
{
    return float(sinpi(x));
}
inline float cospif(float x)
{
    return float(cospi(x));
}

inline void sincospif(float x, float* s, float* c)
{
    *s = sinpif(x);
    *c = cospif(x);
}
