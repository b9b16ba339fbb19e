// What the rest of the library may ask of CUDA. A build without the toolkit has these too, and finds no GPU.
#pragma once

#include "backend/Transport.h"

namespace osgCuda::detail {

struct GpuSurvey
{
    std::string problem; ///< Why no kernel can run on CUDA, with the remedy; empty if one can.
    std::string versions;
    std::vector<std::string> devices; ///< Names, by CUDA's numbers.
    std::optional<int> glDevice;      ///< The one that renders the current GL context.
    std::string glAnswer;             ///< What CUDA said instead.
};

/// Needs a current GL context. Loads the driver and NVRTC at the first call.
GpuSurvey surveyGpus();

/// Throws Error.
std::shared_ptr<Device> openGpu(int ordinal);

/// Zero copy, for a device from openGpu() that renders the current GL context.
std::unique_ptr<Transport> makeInterop(const std::shared_ptr<Device>& gpu);

/// A compiler for checking kernels where there may be no GPU. Throws Error if NVRTC is missing.
std::shared_ptr<const Compiler> makeGpuCompiler();

/// The same, for the gl backend to translate.
std::shared_ptr<const Compiler> makePtxCompiler();

} // namespace osgCuda::detail
