// The decisions for machines that tests do not have.
#include "backend/BackendChoice.h"
#include "support/Catch.h"
#include "support/Host.h"

using namespace osgCuda;
using namespace osgCuda::detail;

namespace {

Machine twoGpus(std::optional<int> glDevice)
{
    return {{"", "", {"first", "second"}, glDevice, "CUDA_ERROR_UNKNOWN"}, "NVIDIA Corporation", "NVIDIA RTX", {}};
}

void works(Backend /*backend*/, int /*device*/) {}

std::string errorOfChoice(Backend backend, int device, const Machine& machine, const Attempt& attempt = works)
{
    return errorFrom([&] { chooseBackend(backend, device, machine, attempt); });
}

} // namespace

TEST_CASE("GL on another vendor's device gives gl or else cuda-copy, and a message with the renderer and the remedies")
{
    Machine laptop = twoGpus({});
    laptop.glVendor = "Intel";
    laptop.glRenderer = "Mesa Intel(R) UHD";
    CHECK(chooseBackend(Backend::Auto, -1, laptop, works).backend == Backend::Gl);
    laptop.glDeclined = true;
    const Choice choice = chooseBackend(Backend::Auto, -1, laptop, works);
    CHECK((choice.backend == Backend::CudaCopy && choice.device == 0));
    CHECK_THAT(choice.notice, has("Mesa Intel(R) UHD") && has("__NV_PRIME_RENDER_OFFLOAD=1") && has("libEGL_nvidia"));
    CHECK_THAT(errorOfChoice(Backend::Cuda, -1, laptop),
               has("the cuda backend cannot run") && has("Mesa Intel(R) UHD"));
}

TEST_CASE("When the device is found but registration fails, auto tries once and goes on")
{
    std::vector<Backend> attempts;
    const Attempt attempt = [&](Backend backend, int) {
        attempts.push_back(backend);
        if (backend == Backend::Gl)
            throw Error(Error::Kind::Runtime, "GL is too old");
        if (backend == Backend::Cuda)
            throw Error(Error::Kind::Runtime, "it registers nothing");
    };
    const Choice choice = chooseBackend(Backend::Auto, -1, twoGpus(1), attempt);
    CHECK(attempts == std::vector{Backend::Cuda, Backend::Gl, Backend::CudaCopy});
    CHECK(choice.device == 1);
    CHECK(choice.notice == "using the cuda-copy backend, since it registers nothing");
    CHECK_THAT(errorOfChoice(Backend::Cuda, -1, twoGpus(1), attempt), has("it registers nothing"));
}

TEST_CASE("The device is the one that renders, and a hidden one is named as such")
{
    const Choice choice = chooseBackend(Backend::Auto, -1, twoGpus(1), works);
    CHECK((choice.backend == Backend::Cuda && choice.device == 1 && choice.notice.empty()));
    CHECK(chooseBackend(Backend::Auto, 0, twoGpus(1), works).backend == Backend::CudaCopy);
    CHECK_THAT(errorOfChoice(Backend::Cuda, 0, twoGpus(1)), has("GL renders on device 1"));
    CHECK_THAT(errorOfChoice(Backend::Auto, 2, twoGpus(1)), has("no CUDA device 2"));

    Machine hidden = twoGpus({});
    hidden.visibleDevices = "2,0";
    CHECK_THAT(chooseBackend(Backend::Auto, -1, hidden, works).notice, has("CUDA_VISIBLE_DEVICES='2,0' hides"));
}

TEST_CASE("Without CUDA or a GPU, auto takes cpu or else gl and says why, and a named backend fails")
{
    Machine machine;
    machine.glRenderer = "llvmpipe (LLVM 15.0.6, 256 bits)";
    machine.gpus.problem = "no driver";
    CHECK(chooseBackend(Backend::Auto, -1, machine, works).notice == "using the cpu backend, since no driver");
    CHECK(chooseBackend(Backend::Auto, -1, machine, [](Backend backend, int) {
              if (backend == Backend::Cpu)
                  throw Error(Error::Kind::Runtime, "no compiler");
          }).notice == "using the gl backend, since no compiler");
    CHECK(chooseBackend(Backend::Cpu, -1, machine, works).notice.empty());
    CHECK(errorOfChoice(Backend::CudaCopy, -1, machine) == "the cuda-copy backend cannot run: no driver");
    CHECK(errorOfChoice(Backend::Auto, -1, machine, [](Backend, int) {
              throw Error(Error::Kind::Runtime, "no compiler");
          }) == "no backend can run: no driver; and no compiler");
}

TEST_CASE("OSGCUDA_BACKEND decides for auto alone")
{
    const Variable named("OSGCUDA_BACKEND", "cuda-copy");
    CHECK(applyEnvironment(Backend::Auto) == Backend::CudaCopy);
    CHECK(applyEnvironment(Backend::Cpu) == Backend::Cpu);
    const Variable wrong("OSGCUDA_BACKEND", "gpu");
    CHECK_THAT(errorFrom([] { applyEnvironment(Backend::Auto); }), has("OSGCUDA_BACKEND: unknown backend 'gpu'"));
}
