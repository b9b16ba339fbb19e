#include "backend/BackendInstance.h"
#include "backend/Cache.h"
#include "backend/cpu/HostCompiler.h"
#include "base/Errors.h"
#include "gl/Gl.h"

namespace osgCuda {
namespace {

using namespace detail;

/// Starting a backend does not prove that its compiler works, so this also loads a kernel.
void tryOut(Backend backend, int device)
{
    const BackendInstance instance(backend, device);
    KernelSource source;
    source.code = "__global__ void probe() {}";
    source.origin = {"a trial kernel", 1};
    source.includeDirs = {"."};
    source.kernels = {{"probe", source.origin}};
    const DeviceScope scope(instance.device());
    instance.device().load(compileCached(*instance.device().compiler(), source), source);
}

} // namespace

Diagnosis diagnose(Backend backend, int device)
{
    if (!gl::hasContext())
        return {std::nullopt, "No GL context is current on this thread.\n"};

    const Machine machine = surveyMachine(Backend::Auto);
    const GpuSurvey& gpus = machine.gpus;
    std::string report =
        fmt::format("GL:        {} ({}), version {}\nCUDA:      {}\n", machine.glRenderer, machine.glVendor,
                    gl::string(GL_VERSION), gpus.problem.empty() ? gpus.versions : gpus.problem);
    for (std::size_t i = 0; i < gpus.devices.size(); ++i)
        report += fmt::format("Device {}:  {}{}\n", i, gpus.devices[i],
                              gpus.glDevice == static_cast<int>(i) ? ", which renders GL" : "");
    try {
        report += "Compiler:  " + HostCompiler().program().string() + "\n";
    } catch (const Error& error) {
        report += fmt::format("Compiler:  {}\n", error.what());
    }
    report += "Cache:     " + describeCache() + "\n\n";

    for (const BackendInfo& each : backends()) {
        try {
            chooseBackend(each.backend, device, machine, tryOut);
            report += fmt::format("The {} backend works.\n", each.name);
        } catch (const Error& error) {
            report += fmt::format("T{}.\n", error.what() + 1);
        }
    }

    try {
        const Backend wanted = applyEnvironment(backend);
        const Choice choice = chooseBackend(wanted, device, machine, tryOut);
        return {choice.backend, fmt::format("{}\nBackend:   {}{}{}", report, backendName(choice.backend),
                                            choice.device >= 0 ? fmt::format(" on device {}", choice.device) : "",
                                            wanted == Backend::Auto ? ", chosen by auto\n" : ", as asked\n")};
    } catch (const Error& error) {
        return {std::nullopt, fmt::format("{}\nBackend:   none: {}\n", report, error.what())};
    }
}

} // namespace osgCuda
