// The part of CUDA that every backend runs.
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cooperative_groups.h>
#include <cuda_fp16.h>

#define OSGCUDA_NO_VECTOR_MATH
#include <osgCuda/Kernel.cuh>

#include "expect.cuh"

#if defined(OSGCUDA_CPU) == defined(__CUDA_ARCH__)
#error OSGCUDA_CPU must tell the backends apart.
#endif

/// Kernel.cuh would have its own.
__device__ float dot(float2 a, float2 b)
{
    return a.x * b.x + a.y * b.y;
}

#define EXPECT_VECTORS(name, T)                                                                                        \
    EXPECT(sizeof(name##1) + sizeof(name##2) + sizeof(name##3) + sizeof(name##4) == 10 * sizeof(T) &&                  \
           make_##name##1(1).x + make_##name##2(1, 2).y + make_##name##3(1, 2, 3).z + make_##name##4(1, 2, 3, 4).w ==  \
               10)

__global__ void types(unsigned* tally)
{
    EXPECT_VECTORS(char, std::int8_t);
    EXPECT_VECTORS(uchar, uchar);
    EXPECT_VECTORS(short, int16_t);
    EXPECT_VECTORS(ushort, ushort);
    EXPECT_VECTORS(int, int);
    EXPECT_VECTORS(uint, uint);
    EXPECT_VECTORS(long, long);
    EXPECT_VECTORS(ulong, std::size_t);
    EXPECT_VECTORS(longlong, std::int64_t);
    EXPECT_VECTORS(ulonglong, uint64_t);
    EXPECT_VECTORS(float, float);
    EXPECT_VECTORS(double, double);
    EXPECT(dim3(2).z == 1 && dot(make_float2(1, 2), make_float2(3, 4)) == 11 && INT_MAX > 0 && FLT_EPSILON > 0);

    const half two = __float2half(2);
    const half six = __int2half_rn(6);
    EXPECT(__half2float(six + two) == 8 && __half2float(six - two) == 4 && __half2int_rn(six * two / -two) == -6);
    EXPECT(__heq(__hadd(two, six), __float2half_rn(8)) && __heq(__hdiv(__hmul(two, six), __hsub(six, two)), half(3.F)));
    EXPECT(__half2float(__hfma(two, six, __habs(__hneg(two)))) == 14 && __hlt(__hmin(two, six), __hmax(two, six)));
    EXPECT(__hle(two, two) && __hge(six, two) && __hgt(six, two) && __hne(six, two) && !__hisnan(two));
    EXPECT(__half_as_ushort(two) == 0x4000 && __half2int_rn(hexp(hlog(hsqrt(__ushort_as_half(0x4400))))) == 2);
    const half2 pair = __halves2half2(two, six);
    const half2 twos = __float2half2_rn(2);
    EXPECT(__low2float(pair + twos) == 4 && __high2float(__hfma2(pair, twos, make_half2(two, six))) == 18);
    EXPECT(__half22float2(__h2div(__hmul2(__hadd2(pair, twos), __hsub2(pair, twos)), twos)).y == 16);
    EXPECT(__heq(__low2half(__floats2half2_rn(2, 6)), __high2half(__float22half2_rn(make_float2(6, 2)))));
    finish(tally);
}

#define EXPECT_BOTH(value, name, ...) EXPECT(near(name(__VA_ARGS__), value) && near(name##f(__VA_ARGS__), value))

__global__ void math(unsigned* tally)
{
    const double e = 2.718281828;
    EXPECT_BOTH(0.5, sin, M_PI / 6);
    EXPECT_BOTH(0.5, cos, M_PI / 3);
    EXPECT_BOTH(1, tan, M_PI / 4);
    EXPECT_BOTH(M_PI / 6, asin, 0.5);
    EXPECT_BOTH(M_PI / 3, acos, 0.5);
    EXPECT_BOTH(M_PI / 4, atan, 1.0);
    EXPECT_BOTH(M_PI / 2, atan2, 1.0, 0.0);
    EXPECT_BOTH(0.75, sinh, log(2.0));
    EXPECT_BOTH(1.25, cosh, log(2.0));
    EXPECT_BOTH(0.6, tanh, log(2.0));
    EXPECT_BOTH(log(2.0), asinh, 0.75);
    EXPECT_BOTH(log(2.0), acosh, 1.25);
    EXPECT_BOTH(log(2.0), atanh, 0.6);
    EXPECT_BOTH(e, exp, 1.0);
    EXPECT_BOTH(8, exp2, 3.0);
    EXPECT_BOTH(100, exp10, 2.0);
    EXPECT_BOTH(e - 1, expm1, 1.0);
    EXPECT_BOTH(1, log, e);
    EXPECT_BOTH(3, log2, 8.0);
    EXPECT_BOTH(2, log10, 100.0);
    EXPECT_BOTH(1, log1p, e - 1);
    EXPECT_BOTH(3, logb, 9.0);
    EXPECT_BOTH(8, pow, 2.0, 3.0);
    EXPECT_BOTH(3, sqrt, 9.0);
    EXPECT_BOTH(2, cbrt, 8.0);
    EXPECT_BOTH(0.5, rsqrt, 4.0);
    EXPECT_BOTH(5, hypot, 3.0, 4.0);
    EXPECT_BOTH(2, fabs, -2.0);
    EXPECT_BOTH(-3, floor, -2.5);
    EXPECT_BOTH(3, ceil, 2.5);
    EXPECT_BOTH(-2, trunc, -2.5);
    EXPECT_BOTH(3, round, 2.5);
    EXPECT_BOTH(3, lround, 2.5);
    EXPECT_BOTH(3, llround, 2.5);
    EXPECT_BOTH(2, rint, 2.5);
    EXPECT_BOTH(2, lrint, 2.5);
    EXPECT_BOTH(2, llrint, 2.5);
    EXPECT_BOTH(2, nearbyint, 2.5);
    EXPECT_BOTH(3, fmod, 7.0, 4.0);
    EXPECT_BOTH(-1, remainder, 7.0, 4.0);
    EXPECT_BOTH(-2, copysign, 2.0, -1.0);
    EXPECT_BOTH(3, fdim, 7.0, 4.0);
    EXPECT_BOTH(4, fmin, 7.0, 4.0);
    EXPECT_BOTH(7, fmax, 7.0, 4.0);
    EXPECT_BOTH(1, nextafter, 1.0, 2.0);
    EXPECT_BOTH(10, fma, 2.0, 3.0, 4.0);
    EXPECT_BOTH(12, ldexp, 3.0, 2);
    EXPECT_BOTH(0, erf, 0.0);
    EXPECT_BOTH(1, erfc, 0.0);
    EXPECT_BOTH(6, tgamma, 4.0);
    EXPECT_BOTH(log(6.0), lgamma, 4.0);
    EXPECT_BOTH(1, sinpi, 0.5);
    EXPECT_BOTH(-1, cospi, 1.0);
    int exponent = 0;
    EXPECT_BOTH(0.75, frexp, 6.0, &exponent);

    float s = 0;
    float c = 0;
    EXPECT(exponent == 3 && modff(2.5F, &s) == 0.5F && s == 2 && near(norm3df(2, 3, 6), 7));
    sincosf(M_PI / 2, &s, &c);
    EXPECT(near(s, 1) && near(c, 0));
    __sincosf(0, &s, &c);
    EXPECT(near(s, 0) && near(c, 1) && isfinite(s) && !isnan(s) && !isinf(s) && signbit(-c));
    EXPECT(min(2, 3) == 2 && max(2U, 3U) == 3 && min(2.5F, 3.0F) == 2.5F && max(2.5, 1.0) == 2.5 && abs(-2) == 2);
    EXPECT(near(__expf(1), e) && near(__exp10f(1), 10) && near(__logf(e), 1) && near(__log2f(8), 3));
    EXPECT(near(__log10f(100), 2) && near(__powf(2, 3), 8) && near(__sinf(M_PI / 6), 0.5F) && near(__cosf(0), 1));
    EXPECT(near(__tanf(M_PI / 4), 1) && near(__fdividef(6, 2), 3) && __saturatef(2) == 1);
    EXPECT(__fadd_rn(6, 2) == 8 && __fsub_rn(6, 2) == 4 && __fmul_rn(6, 2) == 12 && __fdiv_rn(6, 2) == 3);
    EXPECT(__fmaf_rn(6, 2, 1) == 13 && __frcp_rn(4) == 0.25F && __fsqrt_rn(4) == 2 && __frsqrt_rn(4) == 0.5F);
    finish(tally);
}

__global__ void bits(unsigned* tally, const float* three)
{
    EXPECT(__popc(7) == 3 && __clz(1) == 31 && __ffs(8) == 4 && __brev(1) == 1U << 31);
    EXPECT(__popcll(7) == 3 && __clzll(1) == 63 && __ffsll(8) == 4 && __brevll(1) == 1ULL << 63);
    EXPECT(__byte_perm(0x33221100, 0x77665544, 0x0257) == 0x00225577);
    EXPECT(__funnelshift_l(1U << 31, 1, 1) == 3 && __funnelshift_r(2, 1, 1) == 0x80000001);
    EXPECT(__mul24(-2, 3) == -6 && __umul24(2, 3) == 6 && __mulhi(1 << 30, 8) == 2 && __umulhi(1U << 31, 8) == 4);
    EXPECT(__umul64hi(1ULL << 63, 8) == 4 && __sad(2, 5, 1) == 4 && __usad(2, 5, 1) == 4);
    EXPECT(__vminu2(0x10004, 0x20003) == 0x10003 && __vmaxu2(0x10004, 0x20003) == 0x20004);
    EXPECT(__int_as_float(__float_as_int(1) + (1 << 23)) == 2 && __uint_as_float(__float_as_uint(2) - (1 << 23)) == 1);
    EXPECT(__longlong_as_double(__double_as_longlong(1) + (1LL << 52)) == 2);
    EXPECT(__float2int_rn(2.5F) == 2 && __float2int_rz(1e30F) == INT_MAX && __float2int_rd(-2.5F) == -3);
    EXPECT(__float2int_ru(2.5F) == 3 && __float2uint_rn(3.5F) == 4 && __float2uint_rz(-1) == 0);
    EXPECT(__float2uint_rd(2.5F) == 2 && __float2uint_ru(2.5F) == 3 && __double2int_rn(2.5) == 2);
    EXPECT(__double2int_rz(-2.5) == -2 && __double2int_rd(-2.5) == -3 && __double2int_ru(2.5) == 3);
    EXPECT(__double2uint_rn(3.5) == 4 && __double2uint_rz(3.5) == 3 && __double2uint_rd(3.5) == 3);
    EXPECT(__double2uint_ru(3.5) == 4 && __int2float_rn(-2) + __uint2float_rn(3) == __double2float_rn(1));

    float copy[3];
    memcpy(copy, three, sizeof copy);
    memset(copy, 0, sizeof(float));
    EXPECT(copy[0] == 0 && copy[1] == 2 && __ldg(&three[2]) == 3);
    assert(blockDim.x > 0);
    if (blockDim.x == 0) // Never: it only has to compile.
        __trap();
    finish(tally);
}

template <class T> __device__ void integerAtomics(unsigned* tally, T* cell)
{
    atomicExch(cell, T(1));
    EXPECT(atomicAdd(cell, T(4)) == 1 && atomicMin(cell, T(3)) == 5 && atomicMax(cell, T(6)) == 3);
    EXPECT(atomicAnd(cell, T(3)) == 6 && atomicOr(cell, T(4)) == 2 && atomicXor(cell, T(3)) == 6);
    EXPECT(atomicCAS(cell, T(5), T(9)) == 5 && *cell == 9);
}

__global__ void atomics(unsigned* tally)
{
    __shared__ int i;
    __shared__ unsigned u;
    __shared__ unsigned long long wide;
    __shared__ float f;
    __shared__ double d;
    integerAtomics(tally, &i);
    integerAtomics(tally, &u);
    integerAtomics(tally, &wide);
    EXPECT(atomicSub(&i, 2) == 9 && i == 7 && atomicInc(&u, 9U) == 9 && atomicDec(&u, 4U) == 0 && u == 4);
    f = d = 1;
    EXPECT(atomicExch(&f, 2.0F) == 1 && atomicAdd(&f, 0.5F) == 2 && atomicAdd(&d, 0.5) == 1 && f + d == 4);
    __threadfence();
    finish(tally);
}

/// One warp, with an int of dynamic shared memory for each thread. No thread may skip a call that waits for it.
__global__ void together(unsigned* tally)
{
    extern __shared__ int slots[];
    const int t = threadIdx.x;
    const unsigned all = ~0U;
    slots[t] = t;
    __syncthreads();
    EXPECT(warpSize == 32 && slots[31 - t] == 31 - t);
    EXPECT(__syncthreads_count(t < 5) == 5);
    EXPECT(__syncthreads_and(t < 5) == 0);
    EXPECT(__syncthreads_or(t < 5) != 0);
    __syncwarp();
    EXPECT(__shfl_sync(all, t, 3) == 3);
    EXPECT(__shfl_up_sync(all, t, 1) == max(t - 1, 0));
    EXPECT(__shfl_down_sync(all, t, 1) == min(t + 1, 31));
    EXPECT(__shfl_xor_sync(all, t, 1) == (t ^ 1));
    EXPECT(__ballot_sync(all, t < 4) == 15);
    EXPECT(__any_sync(all, t < 4) != 0);
    EXPECT(__all_sync(all, t < 4) == 0);
    EXPECT(__match_any_sync(all, t / 2) == 3U << (t & 30));
#if defined(OSGCUDA_CPU) || __CUDA_ARCH__ >= 800
    EXPECT(__reduce_add_sync(all, t) == 31 * 16);
    EXPECT(__reduce_min_sync(all, t - 1) == -1);
    EXPECT(__reduce_max_sync(all, t) == 31);
    EXPECT(__reduce_and_sync(all, t + 32U) == 32);
    EXPECT(__reduce_or_sync(all, t + 32U) == 63);
    EXPECT(__reduce_xor_sync(all, 1U << t) == all);
#endif
    const cooperative_groups::thread_block block = cooperative_groups::this_thread_block();
    block.sync();
    cooperative_groups::sync(block);
    EXPECT(block.thread_rank() == t && block.thread_index().x == t && block.group_index().x == 0);
    EXPECT(block.size() == 32 && block.num_threads() == 32 && block.dim_threads().x == 32 && block.group_dim().x == 32);
    finish(tally);
}
