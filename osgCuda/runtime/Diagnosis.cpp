#include "compute/Cache.h"
#include "compute/cpu/HostCompiler.h"
#include "gl/Gl.h"
#include "pipeline/Errors.h"
#include "runtime/Engine.h"

namespace osgCuda {
namespace {

using namespace detail;

/// Starting a backend does not prove that its compiler works, so this also loads a kernel.
void tryOut(Backend backend, int device)
{
    const Engine engine(backend, device);
    KernelSource source;
    source.code = "__global__ void probe() {}";
    source.origin = {"a trial kernel", 1};
    source.includeDirs = {"."};
    source.kernels = {{"probe", source.origin}};
    const DeviceScope scope(engine.device());
    engine.device().load(compileCached(*engine.device().compiler(), source), source);
}

} // namespace

Diagnosis diagnose(Backend backend, int device)
{
    if (glGetString(GL_VERSION) == nullptr)
        return {std::nullopt, "No GL context is current on this thread.\n"};

    const Machine machine = surveyMachine(Backend::Auto);
    const GpuSurvey& gpus = machine.gpus;
    std::string report =
        text("GL:        ", machine.glRenderer, " (", machine.glVendor, "), version ", gl::string(GL_VERSION), "\n",
             "CUDA:      ", gpus.problem.empty() ? gpus.versions : gpus.problem, "\n");
    for (std::size_t i = 0; i < gpus.devices.size(); ++i)
        report += text("Device ", i, ":  ", gpus.devices[i],
                       gpus.glDevice == static_cast<int>(i) ? ", which renders GL" : "", "\n");
    try {
        report += "Compiler:  " + HostCompiler().program().string() + "\n";
    } catch (const Error& error) {
        report += text("Compiler:  ", error.what(), "\n");
    }
    report += "Cache:     " + describeCache() + "\n\n";

    for (const Backend each : {Backend::Cuda, Backend::CudaCopy, Backend::Cpu}) {
        try {
            chooseBackend(each, device, machine, tryOut);
            report += text("The ", backendName(each), " backend works.\n");
        } catch (const Error& error) {
            report += text("T", error.what() + 1, ".\n");
        }
    }

    try {
        const Backend wanted = applyEnvironment(backend);
        const Choice choice = chooseBackend(wanted, device, machine, tryOut);
        return {choice.backend, text(report, "\nBackend:   ", backendName(choice.backend),
                                     choice.device >= 0 ? text(" on device ", choice.device) : "",
                                     wanted == Backend::Auto ? ", chosen by auto\n" : ", as asked\n")};
    } catch (const Error& error) {
        return {std::nullopt, text(report, "\nBackend:   none: ", error.what(), "\n")};
    }
}

} // namespace osgCuda
