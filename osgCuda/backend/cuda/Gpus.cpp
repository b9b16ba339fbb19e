#include "backend/Gpus.h"

#include "backend/cuda/CudaDevice.h"
#include "backend/cuda/Nvrtc.h"

namespace osgCuda::detail {

GpuSurvey surveyGpus()
{
    GpuSurvey survey;
    try {
        int version = 0;
        check(cuda().cuDriverGetVersion(&version), "tell its version");
        survey.versions = fmt::format("driver for CUDA {}.{}", version / 1000, version % 1000 / 10);

        CUdevice rendering = -1;
        unsigned found = 0;
        const CUresult answer = cuda().cuGLGetDevices(&found, &rendering, 1, CU_GL_DEVICE_LIST_ALL);
        survey.glAnswer = cuda().describe(answer);

        int count = 0;
        check(cuda().cuDeviceGetCount(&count), "count the devices");
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            CUdevice device = 0;
            std::array<char, 256> name{};
            check(cuda().cuDeviceGet(&device, ordinal), "find a device");
            check(cuda().cuDeviceGetName(name.data(), static_cast<int>(name.size()), device), "name a device");
            survey.devices.emplace_back(name.data());
            if (answer == CUDA_SUCCESS && found > 0 && device == rendering)
                survey.glDevice = ordinal;
        }
        survey.versions += ", NVRTC " + Nvrtc::version();
    } catch (const Error& error) {
        survey.problem = error.what();
    }
    return survey;
}

std::shared_ptr<Device> openGpu(int ordinal)
{
    return std::make_shared<CudaDevice>(ordinal);
}

std::shared_ptr<const Compiler> makeGpuCompiler()
{
    // Recent enough for every intrinsic that a kernel is likely to use, and known to CUDA 12 and 13 alike.
    constexpr int architecture = 90;
    return std::make_shared<Nvrtc>(chooseTarget(architecture, Nvrtc::knownArchitectures()));
}

std::shared_ptr<const Compiler> makePtxCompiler()
{
    // Later ones add only what GLSL has no match for.
    return std::make_shared<Nvrtc>("compute_80");
}

} // namespace osgCuda::detail
