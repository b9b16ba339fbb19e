// A pipeline's kernels share a tally: how many expectations failed, and how many kernels ran to their end.
#pragma once

__device__ inline void expect(unsigned* tally, bool holds, const char* file, int line)
{
    if (!holds && atomicAdd(&tally[0], 1U) < 10)
        printf("%s:%d: failed\n", file, line);
}

__device__ inline void finish(unsigned* tally)
{
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
        atomicAdd(&tally[1], 1U);
}

__device__ inline bool near(float a, float b)
{
    return fabsf(a - b) < 0.002F;
}

__device__ inline bool near(float4 v, float x, float y, float z, float w)
{
    return near(v.x, x) && near(v.y, y) && near(v.z, z) && near(v.w, w);
}

#define EXPECT(...) expect(tally, (__VA_ARGS__), __FILE__, __LINE__)
