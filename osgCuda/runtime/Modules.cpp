#include "runtime/Modules.h"

#include <algorithm>

namespace osgCuda::detail {

std::optional<std::vector<KernelFacts>> Modules::load(BackendInstance& backend, const Program& program,
                                                      const std::shared_ptr<const Compilation>& ready, bool wait)
{
    const std::vector<KernelSource>& sources = program.sources;
    if (!_compilation || _compilation->sources != sources) {
        // A resize may change the generated kernels alone, and the user's then keep their variables.
        const auto before = std::exchange(_compilation, backend.compile(sources, ready));
        std::vector<std::unique_ptr<Module>> old = std::exchange(_modules, {});
        _modules.resize(sources.size());
        for (std::size_t i = 0; i < old.size(); ++i)
            if (const auto same = std::find(sources.begin(), sources.end(), before->sources[i]); same != sources.end())
                _modules[static_cast<std::size_t>(same - sources.begin())] = std::move(old[i]);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (_modules[i])
            continue;
        if (!wait && _compilation->binaries.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
            return std::nullopt;
        _modules[i] = backend.device().load(_compilation->binaries.get()[i], sources[i]);
    }
    std::vector<KernelFacts> kernels;
    kernels.reserve(program.calls.size());
    for (const Call& call : program.calls)
        kernels.push_back(call.isCallback() ? KernelFacts{} : _modules[call.source]->facts(call.kernel));
    return kernels;
}

bool Modules::prepare(const Device& device, const Program& program, const Plan& plan, bool wait) const
{
    bool ready = true;
    for (const Launch& launch : plan.launches)
        if (const Call& call = program.calls[launch.call]; !call.dropped) {
            device.admit(call, launch);
            ready = (call.isCallback() || _modules[call.source]->prepare(program, launch, wait)) && ready;
        }
    return ready;
}

} // namespace osgCuda::detail
