#pragma once

#include "platform/SharedLibrary.h"

#include <cuda.h>
#include <cudaGL.h>

namespace osgCuda::detail {

/// The CUDA driver API.
struct Driver : SharedLibrary
{
    Driver();

    OSGCUDA_IMPORT(cuInit);
    OSGCUDA_IMPORT(cuDriverGetVersion);
    OSGCUDA_IMPORT(cuGetErrorName);
    OSGCUDA_IMPORT(cuGetErrorString);
    OSGCUDA_IMPORT(cuDeviceGet);
    OSGCUDA_IMPORT(cuDeviceGetCount);
    OSGCUDA_IMPORT(cuDeviceGetName);
    OSGCUDA_IMPORT(cuDeviceGetAttribute);
    OSGCUDA_IMPORT(cuDevicePrimaryCtxRetain);
    OSGCUDA_IMPORT(cuDevicePrimaryCtxRelease);
    OSGCUDA_IMPORT(cuCtxPushCurrent);
    OSGCUDA_IMPORT(cuCtxPopCurrent);
    OSGCUDA_IMPORT(cuCtxSynchronize);
    OSGCUDA_IMPORT(cuCtxGetLimit);
    OSGCUDA_IMPORT(cuCtxSetLimit);
    OSGCUDA_IMPORT(cuStreamCreate);
    OSGCUDA_IMPORT(cuStreamDestroy);
    OSGCUDA_IMPORT(cuStreamSynchronize);
    OSGCUDA_IMPORT(cuEventCreate);
    OSGCUDA_IMPORT(cuEventDestroy);
    OSGCUDA_IMPORT(cuEventRecord);
    OSGCUDA_IMPORT(cuEventQuery);

    OSGCUDA_IMPORT(cuEventSynchronize);
    OSGCUDA_IMPORT(cuMemAlloc);
    OSGCUDA_IMPORT(cuMemFree);
    OSGCUDA_IMPORT(cuMemAllocHost);
    OSGCUDA_IMPORT(cuMemFreeHost);
    OSGCUDA_IMPORT(cuMemcpyAsync);
    OSGCUDA_IMPORT(cuMemcpy2DAsync);
    OSGCUDA_IMPORT(cuMemcpy3DAsync);
    OSGCUDA_IMPORT(cuMipmappedArrayGetLevel);

    OSGCUDA_IMPORT(cuArray3DCreate);
    OSGCUDA_IMPORT(cuArray3DGetDescriptor);
    OSGCUDA_IMPORT(cuArrayDestroy);
    OSGCUDA_IMPORT(cuTexObjectCreate);
    OSGCUDA_IMPORT(cuTexObjectDestroy);
    OSGCUDA_IMPORT(cuSurfObjectCreate);
    OSGCUDA_IMPORT(cuSurfObjectDestroy);
    OSGCUDA_IMPORT(cuLinkCreate);
    OSGCUDA_IMPORT(cuLinkAddData);
    OSGCUDA_IMPORT(cuLinkComplete);
    OSGCUDA_IMPORT(cuLinkDestroy);
    OSGCUDA_IMPORT(cuModuleLoadDataEx);
    OSGCUDA_IMPORT(cuModuleUnload);
    OSGCUDA_IMPORT(cuModuleGetFunction);
    OSGCUDA_IMPORT(cuModuleGetGlobal);
    OSGCUDA_IMPORT(cuFuncGetAttribute);
    OSGCUDA_IMPORT(cuFuncSetAttribute);
    OSGCUDA_IMPORT(cuLaunchKernel);
    OSGCUDA_IMPORT(cuGLGetDevices);
    OSGCUDA_IMPORT(cuGraphicsGLRegisterImage);
    OSGCUDA_IMPORT(cuGraphicsUnregisterResource);
    OSGCUDA_IMPORT(cuGraphicsMapResources);
    OSGCUDA_IMPORT(cuGraphicsUnmapResources);
    OSGCUDA_IMPORT(cuGraphicsSubResourceGetMappedArray);
    OSGCUDA_IMPORT(cuGraphicsResourceGetMappedMipmappedArray);
    OSGCUDA_IMPORT(cuGraphicsGLRegisterBuffer);
    OSGCUDA_IMPORT(cuGraphicsResourceGetMappedPointer);

    /// By its old name: newer headers mean one that drivers before CUDA 12.8 lack.
    using ElapsedTime = CUresult (*)(float*, CUevent, CUevent);
    ElapsedTime elapsedTime = symbol<ElapsedTime>("cuEventElapsedTime");
    /// Null before CUDA 12.0.
    using GetContextId = CUresult (*)(CUcontext, unsigned long long*);
    GetContextId getContextId = optionalSymbol<GetContextId>("cuCtxGetId");
    /// Null before CUDA 12.4.
    using GetParamInfo = CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*);
    GetParamInfo getParamInfo = optionalSymbol<GetParamInfo>("cuFuncGetParamInfo");

    /// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)"
    std::string describe(CUresult result) const;
};

/// Loads and initializes the driver at the first call. Throws Error if there is none, or no GPU.
const Driver& cuda();

/// 12040 for CUDA 12.4, and 0 if there is no driver. It starts no GPU.
int driverVersion();

/// Whether every later CUDA call in the process fails.
bool endsContext(int result);

/// The one place where a status becomes an Error. `doing` continues "CUDA could not ...".
void check(CUresult result, const char* doing);

} // namespace osgCuda::detail
