#include "backend/BackendInstance.h"

#include "backend/Cache.h"
#include "base/Errors.h"
#include "gl/Textures.h"
#include "platform/Background.h"

#include <osg/Notify>

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// Takes what `earlier` has made of any of the sources. Their includes may since have been broken on disk.
void reuse(const Compilation& earlier, const std::vector<KernelSource>& sources, std::vector<Binary>& binaries)
{
    if (earlier.binaries.wait_for(std::chrono::seconds(0)) != std::future_status::ready ||
        errorOf([&] { earlier.binaries.get(); }))
        return;
    for (std::size_t i = 0; i < earlier.sources.size(); ++i)
        if (const auto same = std::find(sources.begin(), sources.end(), earlier.sources[i]); same != sources.end())
            binaries[static_cast<std::size_t>(same - sources.begin())] = earlier.binaries.get()[i];
}

} // namespace

BackendInstance::BackendInstance(Backend backend, int device)
    : _info(infoOf(backend)), _device(_info.open(device)), _transport(_info.makeTransport(_device))
{
    gl::loadFunctions();
    // Some drivers name a device for the context and then register nothing; find that out while `auto` can go on.
    const DeviceScope scope(*_device);
    if (_info.needsCuda && _info.sharesTextures && !_transport->link(gl::Texture({4, 4, {}}, GL_RGBA8).image()))
        fail("CUDA finds the GPU of '{}' but registers none of its textures, as under WSL2 or remote GL",
             gl::string(GL_RENDERER));
}

std::shared_ptr<const Compilation> BackendInstance::compile(const std::vector<KernelSource>& sources,
                                                            const std::shared_ptr<const Compilation>& ready)
{
    _compilations.erase(
        std::remove_if(_compilations.begin(), _compilations.end(), [](const auto& c) { return c.expired(); }),
        _compilations.end());
    std::vector<std::shared_ptr<const Compilation>> known;
    if (ready && ready->compiler == _device->compiler()->identity())
        known.push_back(ready);
    for (const auto& weak : _compilations)
        if (auto compilation = weak.lock())
            known.push_back(std::move(compilation));
    std::vector<Binary> binaries(sources.size());
    for (const std::shared_ptr<const Compilation>& earlier : known) {
        if (earlier->sources == sources)
            return earlier;
        reuse(*earlier, sources, binaries);
    }

    const auto compilation = std::make_shared<Compilation>(Compilation{sources, {}, {}});
    if (std::none_of(binaries.begin(), binaries.end(), [](const Binary& binary) { return binary.code.empty(); }))
        compilation->binaries = finished(std::move(binaries));
    else
        compilation->binaries =
            inBackground(compilation, [compiler = _device->compiler(), sources, binaries = std::move(binaries)] {
                return compileAll(*compiler, sources, binaries);
            });
    _compilations.push_back(compilation);
    return compilation;
}

Machine surveyMachine(Backend wanted)
{
    Machine machine{
        infoOf(wanted).needsCuda ? surveyGpus() : GpuSurvey{}, gl::string(GL_VENDOR), gl::string(GL_RENDERER), {}};
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        machine.visibleDevices = visible;
    return machine;
}

std::unique_ptr<BackendInstance> startBackend(Backend wanted, int device, bool glDeclined)
{
    wanted = applyEnvironment(wanted);
    std::unique_ptr<BackendInstance> instance;
    Machine machine = surveyMachine(wanted);
    machine.glDeclined = glDeclined;
    const Choice choice = chooseBackend(wanted, device, machine, [&](Backend backend, int ordinal) {
        instance = std::make_unique<BackendInstance>(backend, ordinal);
    });

    static std::mutex mutex;
    static std::set<std::string> said;
    const std::lock_guard lock(mutex);
    if (!glDeclined && !choice.notice.empty() && said.insert(choice.notice).second) {
        OSG_WARN << "osgCuda: " << choice.notice << std::endl;
    }
    return instance;
}

std::shared_ptr<const Compiler> compilerForChecking(Backend wanted)
{
    wanted = applyEnvironment(wanted);
    std::shared_ptr<const Compiler> compiler;
    std::optional<Error> error;
    for (const BackendInfo& info : backends()) {
        if (wanted == Backend::Auto || wanted == info.backend)
            error = errorOf([&] { compiler = info.makeCompiler(); });
        if (compiler)
            return compiler;
    }
    throw Error(error.value());
}

} // namespace osgCuda::detail
