// What device code has long been written with, and a current NVRTC or nvcc lacks.
#pragma once

// From before Volta, when a warp's active threads needed no mask.
#define OSGCUDA_SHUFFLE(name, Lane)                                                                                    \
    template <class T> __device__ T name(T value, Lane lane, int width = 32)                                           \
    {                                                                                                                  \
        return name##_sync(__activemask(), value, lane, width);                                                        \
    }
OSGCUDA_SHUFFLE(__shfl, int)
OSGCUDA_SHUFFLE(__shfl_up, unsigned)
OSGCUDA_SHUFFLE(__shfl_down, unsigned)
OSGCUDA_SHUFFLE(__shfl_xor, int)
#undef OSGCUDA_SHUFFLE
// The file's __any, __all and __ballot are renamed to these; macros would reach into the toolkit's headers.
#define OSGCUDA_VOTE(name)                                                                                             \
    __device__ inline auto osgcuda_##name(int truth)                                                                   \
    {                                                                                                                  \
        return __##name##_sync(__activemask(), truth);                                                                 \
    }
OSGCUDA_VOTE(any)
OSGCUDA_VOTE(all)
OSGCUDA_VOTE(ballot)
#undef OSGCUDA_VOTE

// Templates, so that a file's own functions of these names come first.
#define OSGCUDA_OLD_NAME(name, now)                                                                                    \
    template <class... T> __device__ auto name(T... values)->decltype(now(values...))                                  \
    {                                                                                                                  \
        return now(values...);                                                                                         \
    }
OSGCUDA_OLD_NAME(mul24, __mul24)
OSGCUDA_OLD_NAME(umul24, __umul24)
OSGCUDA_OLD_NAME(int_as_float, __int_as_float)
OSGCUDA_OLD_NAME(float_as_int, __float_as_int)

#ifdef __CUDACC_RTC__
#ifndef NULL
#define NULL nullptr
#endif

namespace osgCuda::detail {

/// <cmath> computes in double where its arguments are integers, or a float and a double.
template <class... T> struct Mixed
{
};
#define OSGCUDA_MIXED(...)                                                                                             \
    template <> struct Mixed<__VA_ARGS__>                                                                              \
    {                                                                                                                  \
        using Result = double;                                                                                         \
    };
// clang-format off
OSGCUDA_MIXED(int) OSGCUDA_MIXED(unsigned) OSGCUDA_MIXED(long) OSGCUDA_MIXED(unsigned long) OSGCUDA_MIXED(unsigned char)
OSGCUDA_MIXED(float, double) OSGCUDA_MIXED(double, float) OSGCUDA_MIXED(int, int) OSGCUDA_MIXED(unsigned, int)
// clang-format on
#undef OSGCUDA_MIXED

} // namespace osgCuda::detail

#define OSGCUDA_MATH(name)                                                                                             \
    template <class... T> __device__ typename osgCuda::detail::Mixed<T...>::Result name(T... values)                   \
    {                                                                                                                  \
        return name(double(values)...);                                                                                \
    }
// clang-format off
OSGCUDA_MATH(pow) OSGCUDA_MATH(sqrt) OSGCUDA_MATH(cbrt) OSGCUDA_MATH(hypot) OSGCUDA_MATH(fmod) OSGCUDA_MATH(fmin) OSGCUDA_MATH(fmax)
OSGCUDA_MATH(exp) OSGCUDA_MATH(exp2) OSGCUDA_MATH(log) OSGCUDA_MATH(log2) OSGCUDA_MATH(log10) OSGCUDA_MATH(fabs)
OSGCUDA_MATH(floor) OSGCUDA_MATH(ceil) OSGCUDA_MATH(round) OSGCUDA_MATH(trunc) OSGCUDA_MATH(rint) OSGCUDA_MATH(copysign)
OSGCUDA_MATH(sin) OSGCUDA_MATH(cos) OSGCUDA_MATH(tan) OSGCUDA_MATH(asin) OSGCUDA_MATH(acos) OSGCUDA_MATH(atan)
OSGCUDA_MATH(atan2) OSGCUDA_MATH(sinh) OSGCUDA_MATH(cosh) OSGCUDA_MATH(tanh)
// clang-format on
#undef OSGCUDA_MATH
#else
// A file for NVRTC may have a variable of this name.
OSGCUDA_OLD_NAME(saturate, __saturatef)
#endif
#undef OSGCUDA_OLD_NAME
