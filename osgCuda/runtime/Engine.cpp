#include "runtime/Engine.h"

#include "compute/Cache.h"
#include "compute/Parallel.h"
#include "compute/cpu/CpuDevice.h"
#include "gl/Textures.h"
#include "pipeline/Errors.h"
#include "runtime/Exit.h"
#include "runtime/HostCopy.h"

#include <osg/Notify>

#include <algorithm>

namespace osgCuda::detail {

namespace {

/// One program at a time, each on all cores: so nodes with the same kernels find them in the cache, and a program that
/// was replaced while it waited costs nothing.
void compileInTurn(const std::shared_ptr<const Compiler>& compiler, const std::vector<KernelSource>& sources,
                   const std::weak_ptr<const Compilation>& wanted, std::promise<std::vector<Binary>> promise)
{
    static std::mutex turn;
    const ExitGuard guard;
    const std::lock_guard lock(turn);
    if (isExiting() || wanted.expired())
        return;
    unpinThread();
    try {
        promise.set_value(compileAll(*compiler, sources));
    } catch (...) {
        promise.set_exception(std::current_exception());
    }
}

} // namespace

Engine::Engine(Backend backend, int device)
    : _backend(backend), _device(backend == Backend::Cpu ? openCpu() : openGpu(device)),
      _transport(backend == Backend::Cuda ? makeInterop(_device) : makeHostCopy(_device))
{
    // Some drivers name a device for the context and then register nothing; find that out while `auto` can go on.
    const DeviceScope scope(*_device);
    if (backend == Backend::Cuda && !_transport->link(gl::Texture(4, 4, GL_RGBA8).image()))
        fail("CUDA finds the GPU of '", gl::string(GL_RENDERER),
             "' but registers none of its textures, as under WSL2 or remote GL");
}

std::shared_ptr<const Compilation> Engine::compile(const std::vector<KernelSource>& sources)
{
    _compilations.erase(
        std::remove_if(_compilations.begin(), _compilations.end(), [](const auto& c) { return c.expired(); }),
        _compilations.end());
    for (const auto& known : _compilations)
        if (auto compilation = known.lock(); compilation->sources == sources)
            return compilation;

    std::promise<std::vector<Binary>> promise;
    auto compilation = std::make_shared<const Compilation>(Compilation{sources, promise.get_future().share()});
    if (sources.empty())
        promise.set_value({});
    else
        std::thread(compileInTurn, _device->compiler(), sources, std::weak_ptr(compilation), std::move(promise))
            .detach();
    _compilations.push_back(compilation);
    return compilation;
}

Machine surveyMachine(Backend wanted)
{
    Machine machine{
        wanted == Backend::Cpu ? GpuSurvey{} : surveyGpus(), gl::string(GL_VENDOR), gl::string(GL_RENDERER), {}};
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        machine.visibleDevices = visible;
    return machine;
}

std::unique_ptr<Engine> startEngine(Backend wanted, int device)
{
    wanted = applyEnvironment(wanted);
    std::unique_ptr<Engine> engine;
    const Choice choice = chooseBackend(wanted, device, surveyMachine(wanted), [&](Backend backend, int ordinal) {
        engine = std::make_unique<Engine>(backend, ordinal);
    });

    static std::mutex mutex;
    static std::set<std::string> said;
    const std::lock_guard lock(mutex);
    if (!choice.notice.empty() && said.insert(choice.notice).second) {
        OSG_WARN << "osgCuda: " << choice.notice << std::endl;
    }
    return engine;
}

std::shared_ptr<const Compiler> compilerForChecking(Backend wanted)
{
    wanted = applyEnvironment(wanted);
    try {
        if (wanted != Backend::Cpu)
            return makeGpuCompiler();
    } catch (const Error&) {
        if (wanted != Backend::Auto)
            throw;
    }
    return openCpu()->compiler();
}

} // namespace osgCuda::detail
