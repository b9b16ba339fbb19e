// The part of CUDA that the cpu backend covers, for an ordinary C++ compiler. What is not here does not compile.
#pragma once

// Files that hide their host code from NVRTC must hide it here too.
#define __CUDACC_RTC__ 1
#define OSGCUDA_CPU 1

// The attribute changes nothing here. It tells a kernel from a device function, where the compiler can be asked.
#ifdef OSGCUDA_CPU_CHECKS
#define __global__ __attribute__((no_instrument_function, flatten)) // So that a report finds the user's line.
#else
#define __global__ __attribute__((no_instrument_function))
#endif
#if __has_builtin(__builtin_has_attribute)
#define OSGCUDA_IS_KERNEL(...) __builtin_has_attribute(__VA_ARGS__, no_instrument_function)
#else
#define OSGCUDA_IS_KERNEL(...) true
#endif
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define __align__(n) __attribute__((aligned(n)))
// A block never leaves its worker thread, and a worker runs one block at a time.
#define __shared__ thread_local

typedef decltype(sizeof 0) size_t;
typedef long ptrdiff_t;

extern "C" {
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
int printf(const char*, ...);
}

#include <osgCuda/kernels/cpu/Vectors.h>

#include <osgCuda/kernels/cpu/Math.h>

#include <osgCuda/kernels/cpu/Module.h>

#include <osgCuda/kernels/cpu/Atomics.h>
#include <osgCuda/kernels/cpu/Intrinsics.h>
#include <osgCuda/kernels/cpu/Sync.h>
#include <osgCuda/kernels/cpu/Textures.h>
#include <osgCuda/kernels/cpu/Volumes.h>

/// The library looks for this symbol, to keep a pass that asserts from being dropped.
extern "C" [[noreturn]] __attribute__((cold, noinline)) inline void osgcuda_fail_assertion(const char* file, int line,
                                                                                           const char* condition)
{
#ifdef OSGCUDA_CPU_CHECKS
    char cause[osgCuda::detail::cpuMessageBytes / 2];
    snprintf(cause, sizeof cause, "the assertion '%s' failed", condition);
    osgCuda::detail::osgcuda_stop(cause, __builtin_return_address(0));
#endif
    osgCuda::detail::stop("%s:%d: assertion '%s' failed", file, line, condition);
}
#define assert(condition) ((condition) ? void() : osgcuda_fail_assertion(__FILE__, __LINE__, #condition))

// These would compile and then give wrong results: threads here do not run in lockstep or at the same time.
#define volatile                                                                                                       \
    _Pragma("GCC error \"the cpu backend does not cover volatile; use __syncwarp, __syncthreads or atomics\"")
#define asm _Pragma("GCC error \"the cpu backend does not cover inline PTX\"") __asm__
