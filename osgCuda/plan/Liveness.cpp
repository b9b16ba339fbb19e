#include "plan/Liveness.h"

#include <algorithm>

namespace osgCuda::detail {

std::vector<std::set<ResourceId>> dropDeadCalls(Program& program)
{
    std::set<ResourceId> live;
    for (const Program::Result& result : program.results)
        live.insert(result.resource);
    for (const Resource& resource : program.resources)
        if (resource.lifetime != Lifetime::Transient || program.display == resource.id)
            live.insert(resource.id);

    std::vector<std::set<ResourceId>> liveAfter(program.calls.size());
    for (std::size_t i = program.calls.size(); i-- > 0;) {
        Call& call = program.calls[i];
        liveAfter[i] = live;
        call.dropped = !call.hasEffects && std::none_of(call.uses.begin(), call.uses.end(), [&](const Use& use) {
            return use.access != Access::Read && live.count(use.resource) > 0;
        });
        if (call.dropped)
            continue;
        for (const Use& use : call.uses)
            if (use.access == Access::Replace)
                live.erase(use.resource);
            else
                live.insert(use.resource);
    }
    return liveAfter;
}

} // namespace osgCuda::detail
