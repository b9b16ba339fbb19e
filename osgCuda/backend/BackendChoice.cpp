#include "backend/BackendChoice.h"

#include "backend/Backends.h"
#include "base/Errors.h"

namespace osgCuda::detail {
namespace {

[[noreturn]] void failToShare(const Machine& machine)
{
    const std::string start = fmt::format("GL renders on '{}', ", machine.glRenderer);
    if (machine.glVendor.find("NVIDIA") == std::string::npos)
        fail("{}which CUDA cannot share. To render on the NVIDIA GPU: on a hybrid laptop set "
             "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia; without a window, install "
             "libEGL_nvidia (in a container, add 'graphics' to NVIDIA_DRIVER_CAPABILITIES)",
             start);
    if (machine.visibleDevices)
        fail("{}which CUDA_VISIBLE_DEVICES='{}' hides from CUDA; add that GPU to it, or unset it", start,
             *machine.visibleDevices);
    fail("{}but CUDA does not find that GPU: {}. Remote GL, such as VirtualGL, cannot be shared", start,
         machine.gpus.glAnswer);
}

/// The CUDA device for a backend. Throws Error if the backend is not worth attempting.
int deviceFor(const BackendInfo& info, int wanted, const Machine& machine)
{
    const GpuSurvey& gpus = machine.gpus;
    if (!info.needsCuda)
        return -1;
    if (!gpus.problem.empty())
        fail("{}", gpus.problem);
    if (!info.sharesTextures)
        return wanted >= 0 ? wanted : gpus.glDevice.value_or(0);
    if (!gpus.glDevice)
        failToShare(machine);
    if (wanted >= 0 && wanted != *gpus.glDevice)
        fail("device {} is asked for, but GL renders on device {}", wanted, *gpus.glDevice);
    return *gpus.glDevice;
}

bool isSoftware(const std::string& renderer)
{
    const auto names = {"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"};
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

std::vector<Backend> candidates(Backend wanted, int device, const Machine& machine)
{
    if (wanted != Backend::Auto)
        return {wanted};
    std::vector<Backend> order;
    for (const BackendInfo& info : backends())
        order.push_back(info.backend);
    const auto gl = std::find(order.begin(), order.end(), Backend::Gl);
    if (device >= 0 || machine.glDeclined) // Whoever names a CUDA device wants CUDA.
        order.erase(gl);
    else if (isSoftware(machine.glRenderer))
        std::rotate(gl, gl + 1, order.end());
    return order;
}

} // namespace

Choice chooseBackend(Backend wanted, int device, const Machine& machine, const Attempt& attempt)
{
    if (const auto count = static_cast<int>(machine.gpus.devices.size()); infoOf(wanted).needsCuda && device >= count)
        fail("there is no CUDA device {}: {}{}", device,
             machine.gpus.problem.empty() ? fmt::format("CUDA counts {}", count) : machine.gpus.problem,
             machine.visibleDevices && count > 0
                 ? fmt::format(" with CUDA_VISIBLE_DEVICES='{}'", *machine.visibleDevices)
                 : "");

    std::vector<std::string> reasons;
    for (const Backend backend : candidates(wanted, device, machine)) {
        try {
            const int chosen = deviceFor(infoOf(backend), device, machine);
            attempt(backend, chosen);
            return {backend, chosen,
                    reasons.empty()
                        ? ""
                        : fmt::format("using the {} backend, since {}", backendName(backend), reasons.back())};
        } catch (const Error& error) {
            if (wanted != Backend::Auto)
                fail("the {} backend cannot run: {}", backendName(backend), error.what());
            if (backend != Backend::Gl && (reasons.empty() || reasons.back() != error.what()))
                reasons.emplace_back(error.what());
        }
    }
    fail("no backend can run: {}; and {}", reasons.front(), reasons.back());
}

Backend applyEnvironment(Backend backend)
{
    const char* named = std::getenv("OSGCUDA_BACKEND");
    if (backend != Backend::Auto || named == nullptr || *named == '\0')
        return backend;
    try {
        return parseBackend(named);
    } catch (const Error& error) {
        refuse({}, "OSGCUDA_BACKEND: {}", error.what());
    }
}

} // namespace osgCuda::detail
