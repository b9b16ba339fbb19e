// Barriers, shuffles and votes.
#pragma once

#include <osgCuda/kernels/cpu/Module.h>

/// Left undefined, so that the object file shows whether any kernel waits. The linker makes it the function below.
OSGCUDA_EXPORT const osgCuda::detail::CpuMeeting* osgcuda_wait(bool wholeBlock, unsigned mask,
                                                               unsigned long long value);

OSGCUDA_EXPORT const osgCuda::detail::CpuMeeting* osgcuda_wait_for_host(bool wholeBlock, unsigned mask,
                                                                        unsigned long long value)
{
#ifdef OSGCUDA_CPU_CHECKS
    osgCuda::detail::CpuWatch* watch = osgCuda::detail::osgcuda_swap_watch(nullptr);
#endif
    const uint3 mine = threadIdx; // The block's other threads run meanwhile.
    const osgCuda::detail::CpuMeeting* meeting =
        osgCuda::detail::hostWait(osgCuda::detail::hostScheduler, wholeBlock, mask, value);
    threadIdx.set(mine);
#ifdef OSGCUDA_CPU_CHECKS
    static thread_local osgCuda::detail::CpuMeeting readable;
    meeting = meeting != nullptr ? &(readable = *meeting) : nullptr;
    osgCuda::detail::osgcuda_swap_watch(watch);
#endif
    if (meeting == nullptr)
        osgCuda::detail::stop("%s", "another thread has failed");
    return meeting;
}

namespace osgCuda::detail {

inline unsigned threadRank()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
inline int lane()
{
    return int(threadRank() % warpSize);
}

template <class T> const CpuMeeting& meetWarp(unsigned mask, T value)
{
    static_assert(sizeof value <= sizeof(long long), "a warp exchanges at most 8 bytes");
    if ((mask >> lane() & 1) == 0)
        stop("lane %d is not in the mask 0x%08x of its own warp operation", lane(), mask);
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    return *osgcuda_wait(false, mask, bits);
}

/// CUDA leaves the value of a lane that takes no part undefined. Here it is zero, as GPUs tend to give.
template <class T> T valueOf(const CpuMeeting& meeting, int source)
{
    const unsigned long long bits = (meeting.lanes >> source & 1) != 0 ? meeting.values[source] : 0;
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T, class Combine> T reduceWarp(unsigned mask, T value, Combine combine)
{
    const CpuMeeting& meeting = meetWarp(mask, value);
    for (int i = 0; i < warpSize; ++i)
        if (i != lane() && (meeting.lanes >> i & 1) != 0)
            value = combine(value, valueOf<T>(meeting, i));
    return value;
}

} // namespace osgCuda::detail

inline void __syncthreads()
{
    osgcuda_wait(true, 0, 0);
}
inline int __syncthreads_count(int predicate)
{
    return int(osgcuda_wait(true, 0, predicate != 0)->votes);
}
inline int __syncthreads_or(int predicate)
{
    return __syncthreads_count(predicate) != 0;
}
inline int __syncthreads_and(int predicate)
{
    return __syncthreads_count(!predicate) == 0;
}
inline void __syncwarp(unsigned mask = ~0U)
{
    osgCuda::detail::meetWarp(mask, 0);
}

template <class T> T __shfl_sync(unsigned mask, T value, int source, int width = warpSize)
{
    using namespace osgCuda::detail;
    return valueOf<T>(meetWarp(mask, value), (lane() & -width) | (source & (width - 1)));
}

template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    const int lane = osgCuda::detail::lane();
    return __shfl_sync(mask, value, unsigned(lane % width) >= delta % warpSize ? lane - int(delta % warpSize) : lane);
}

template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    const int lane = osgCuda::detail::lane();
    return __shfl_sync(mask, value, lane % width + int(delta % warpSize) < width ? lane + int(delta % warpSize) : lane);
}

/// A group of `width` lanes can read the groups before it, but not those after.
template <class T> T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize)
{
    const int lane = osgCuda::detail::lane();
    const int source = (lane ^ laneMask) & (warpSize - 1);
    return __shfl_sync(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T> unsigned __match_any_sync(unsigned mask, T value)
{
    const osgCuda::detail::CpuMeeting& meeting = osgCuda::detail::meetWarp(mask, value);
    unsigned same = 0;
    for (int i = 0; i < warpSize; ++i)
        same |= unsigned(meeting.values[i] == meeting.values[osgCuda::detail::lane()]) << i;
    return same & meeting.lanes;
}

#define OSGCUDA_REDUCE(T, name, expression)                                                                            \
    inline T __reduce_##name##_sync(unsigned mask, T value)                                                            \
    {                                                                                                                  \
        return osgCuda::detail::reduceWarp(mask, value, [](T a, T b) -> T { return expression; });                     \
    }

OSGCUDA_REDUCE(int, add, unsigned(a) + unsigned(b))
OSGCUDA_REDUCE(int, min, min(a, b))
OSGCUDA_REDUCE(int, max, max(a, b))
OSGCUDA_REDUCE(unsigned, add, a + b)
OSGCUDA_REDUCE(unsigned, min, min(a, b))
OSGCUDA_REDUCE(unsigned, max, max(a, b))
OSGCUDA_REDUCE(unsigned, and, a& b)
OSGCUDA_REDUCE(unsigned, or, a | b)
OSGCUDA_REDUCE(unsigned, xor, a ^ b)
#undef OSGCUDA_REDUCE

inline unsigned __ballot_sync(unsigned mask, int predicate)
{
    return __reduce_or_sync(mask, unsigned(predicate != 0) << osgCuda::detail::lane());
}
inline int __any_sync(unsigned mask, int predicate)
{
    return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate)
{
    return __ballot_sync(mask, !predicate) == 0;
}
