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

/// It is added to a file only for a name whose call NVRTC finds ambiguous, since it would beat the file's own function.
#define OSGCUDA_MIXED_MATH(name)                                                                                       \
    template <class... T> __device__ typename osgCuda::detail::Mixed<T...>::Result name(T... values)                   \
    {                                                                                                                  \
        return name(double(values)...);                                                                                \
    }
#endif
