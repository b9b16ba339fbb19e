#pragma once

#include <osgCuda/kernels/cpu/Abi.h>

namespace osgCuda::detail {

/// Runs one block of a kernel that has barriers or warp operations, on the calling thread, with a fiber for each of
/// its threads. Throws Error if a thread fails or the threads wait for each other for ever.
void runBlockOnFibers(const CpuKernel& kernel, const CpuLaunch& launch, unsigned long long block);

} // namespace osgCuda::detail
