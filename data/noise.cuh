// Noise from counters: the same numbers on every backend and in any order, with no state to keep.
#pragma once

/// Every bit of the result depends on every bit of `key`. Nest it for several keys: mix(mix(seed) + x).
__device__ inline unsigned mix(unsigned key)
{
    for (int round = 0; round < 3; ++round)
        key = (key ^ key >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
    return key ^ key >> 16;
}

/// In (0, 1], so that its logarithm is finite.
__device__ inline float uniform(unsigned bits)
{
    return ((bits >> 8) + 1) * 0x1p-24f;
}

/// With mean 0 and deviation 1, by Box and Muller's transform.
__device__ inline float normal(unsigned bits)
{
    return sqrtf(-2 * logf(uniform(bits))) * cosf(6.2831853f * uniform(mix(bits)));
}
