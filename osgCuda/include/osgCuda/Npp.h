// For callback passes that call NPP. Unlike the other headers it needs the CUDA Toolkit, and a program that includes
// it links with cudart and NPP itself.
#pragma once

#include <osgCuda/PassContext.h>

#include <cuda_runtime_api.h>
#include <nppdefs.h>

namespace osgCuda {

/// What NPP's functions that end in _Ctx take, for the pass's device and stream. Throws Error on the cpu backend.
inline NppStreamContext nppContext(const PassContext& pass)
{
    NppStreamContext npp{};
    npp.hStream = pass.stream();
    const auto check = [](cudaError_t result) {
        if (result != cudaSuccess)
            throw Error(Error::Kind::Runtime,
                        std::string("NPP's context cannot be filled: ") + cudaGetErrorString(result));
    };
    const auto attribute = [&](cudaDeviceAttr which) {
        int value = 0;
        check(cudaDeviceGetAttribute(&value, which, npp.nCudaDeviceId));
        return value;
    };
    if (npp.hStream == nullptr)
        throw Error(Error::Kind::Input, "NPP needs the cuda or cuda-copy backend");
    check(cudaGetDevice(&npp.nCudaDeviceId));
    check(cudaStreamGetFlags(npp.hStream, &npp.nStreamFlags));
    npp.nMultiProcessorCount = attribute(cudaDevAttrMultiProcessorCount);
    npp.nMaxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    npp.nMaxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
    npp.nSharedMemPerBlock = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlock));
    npp.nCudaDevAttrComputeCapabilityMajor = attribute(cudaDevAttrComputeCapabilityMajor);
    npp.nCudaDevAttrComputeCapabilityMinor = attribute(cudaDevAttrComputeCapabilityMinor);
    return npp;
}

} // namespace osgCuda
