#include "runtime/BackendChoice.h"

#include "pipeline/Errors.h"

#include <algorithm>

namespace osgCuda {
namespace {

// In the order of Backend.
constexpr std::array<const char*, 4> backendNames{"auto", "cuda", "cuda-copy", "cpu"};

} // namespace

const char* backendName(Backend backend)
{
    return backendNames.at(static_cast<std::size_t>(backend));
}

Backend parseBackend(const std::string& name)
{
    const auto* found = std::find(backendNames.begin(), backendNames.end(), name);
    if (found == backendNames.end())
        detail::refuse({}, "unknown backend '", name, "'",
                       detail::suggest(name, {backendNames.begin(), backendNames.end()}));
    return static_cast<Backend>(found - backendNames.begin());
}

namespace detail {
namespace {

[[noreturn]] void failToShare(const Machine& machine)
{
    const std::string start = text("GL renders on '", machine.glRenderer, "', ");
    if (machine.glVendor.find("NVIDIA") == std::string::npos)
        fail(start, "which CUDA cannot share. To render on the NVIDIA GPU: on a hybrid laptop set "
                    "__NV_PRIME_RENDER_OFFLOAD=1 and "
                    "__GLX_VENDOR_LIBRARY_NAME=nvidia; without a window, install libEGL_nvidia (in a container, add "
                    "'graphics' to "
                    "NVIDIA_DRIVER_CAPABILITIES)");
    if (machine.visibleDevices)
        fail(start, "which CUDA_VISIBLE_DEVICES='", *machine.visibleDevices,
             "' hides from CUDA; add that GPU to it, or unset it");
    fail(start, "but CUDA does not find that GPU: ", machine.gpus.glAnswer,
         ". Remote GL, such as VirtualGL, cannot be shared");
}

/// The CUDA device for a backend. Throws Error if the backend is not worth attempting.
int deviceFor(Backend backend, int wanted, const Machine& machine)
{
    const GpuSurvey& gpus = machine.gpus;
    if (backend == Backend::Cpu)
        return -1;
    if (!gpus.problem.empty())
        fail(gpus.problem);
    if (backend == Backend::CudaCopy)
        return wanted >= 0 ? wanted : gpus.glDevice.value_or(0);
    if (!gpus.glDevice)
        failToShare(machine);
    if (wanted >= 0 && wanted != *gpus.glDevice)
        fail("device ", wanted, " is asked for, but GL renders on device ", *gpus.glDevice);
    return *gpus.glDevice;
}

} // namespace

Choice chooseBackend(Backend wanted, int device, const Machine& machine, const Attempt& attempt)
{
    if (const auto count = static_cast<int>(machine.gpus.devices.size()); wanted != Backend::Cpu && device >= count)
        fail("there is no CUDA device ", device, ": ",
             machine.gpus.problem.empty() ? text("CUDA counts ", count) : machine.gpus.problem,
             machine.visibleDevices && count > 0 ? text(" with CUDA_VISIBLE_DEVICES='", *machine.visibleDevices, "'")
                                                 : "");

    std::vector<std::string> reasons;
    for (const Backend backend : {Backend::Cuda, Backend::CudaCopy, Backend::Cpu}) {
        if (wanted != Backend::Auto && wanted != backend)
            continue;
        try {
            const int chosen = deviceFor(backend, device, machine);
            attempt(backend, chosen);
            return {backend, chosen,
                    reasons.empty() ? ""
                                    : text("using the ", backendName(backend), " backend, since ", reasons.back())};
        } catch (const Error& error) {
            if (wanted != Backend::Auto)
                fail("the ", backendName(backend), " backend cannot run: ", error.what());
            if (reasons.empty() || reasons.back() != error.what())
                reasons.emplace_back(error.what());
        }
    }
    fail("no backend can run: ", reasons.front(), "; and ", reasons.back());
}

Backend applyEnvironment(Backend backend)
{
    const char* named = std::getenv("OSGCUDA_BACKEND");
    if (backend != Backend::Auto || named == nullptr || *named == '\0')
        return backend;
    try {
        return parseBackend(named);
    } catch (const Error& error) {
        refuse({}, "OSGCUDA_BACKEND: ", error.what());
    }
}

} // namespace detail
} // namespace osgCuda
