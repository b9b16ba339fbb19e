// <cooperative_groups.h>, as far as thread_block.
#pragma once

namespace cooperative_groups {

class thread_block
{
public:
    static void sync() { __syncthreads(); }
    static unsigned thread_rank() { return osgCuda::detail::threadRank(); }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block()
{
    return {};
}
inline void sync(const thread_block& block)
{
    block.sync();
}

} // namespace cooperative_groups
