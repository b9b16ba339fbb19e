// For nvcc: the runtime's functions that host code of earlier years calls. That code is parsed, and never runs.
#pragma once

#define OSGCUDA_REMOVED(name) template <class... T> cudaError_t name(const T&...);
// clang-format off
OSGCUDA_REMOVED(cudaBindTexture) OSGCUDA_REMOVED(cudaBindTexture2D) OSGCUDA_REMOVED(cudaBindTextureToArray)
OSGCUDA_REMOVED(cudaBindTextureToMipmappedArray) OSGCUDA_REMOVED(cudaUnbindTexture) OSGCUDA_REMOVED(cudaBindSurfaceToArray)
OSGCUDA_REMOVED(cudaGetTextureReference) OSGCUDA_REMOVED(cudaGetSurfaceReference) OSGCUDA_REMOVED(cudaGetTextureAlignmentOffset)
OSGCUDA_REMOVED(cudaThreadSynchronize) OSGCUDA_REMOVED(cudaThreadExit) OSGCUDA_REMOVED(cudaThreadSetLimit)
OSGCUDA_REMOVED(cudaThreadSetCacheConfig) OSGCUDA_REMOVED(cudaGLSetGLDevice)
// clang-format on
#undef OSGCUDA_REMOVED

#if CUDART_VERSION >= 13000
    /// With the members that CUDA 13 has dropped.
    struct osgcuda_DeviceProperties : cudaDeviceProp
{
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear;
};
#define cudaDeviceProp osgcuda_DeviceProperties
#endif

// C++17 has no such word.
#define register
