#include "plan/Specialize.h"

#include "codegen/FilterKernels.h"
#include "codegen/Fusion.h"
#include "plan/Liveness.h"

#include <utility>

namespace osgCuda::detail {

Program specialize(Program program, const ResourceTable<Shape>& shapes, const DeviceTraits& traits)
{
    for (Resource& resource : program.resources)
        if (auto* image = std::get_if<ImageDescription>(&resource.description))
            image->shape = shapes[resource.id];
    const std::vector<std::set<ResourceId>> liveAfter = dropDeadCalls(program);
    const std::vector<Call> passes = std::exchange(program.calls, {});

    const Target target{program, traits};
    std::vector<const Call*> group;
    const auto closeGroup = [&] {
        if (!group.empty())
            addPixelKernel(target, group, liveAfter[group.back()->number]);
        group.clear();
    };
    for (const Call& call : passes) {
        const Pass::Spec::Kind kind = call.pass.kind;
        const bool fuses = kind == Pass::Spec::Kind::Pixel && !call.dropped;
        // A strict check looks at what each pass leaves.
        if (!call.dropped && !(fuses && !program.checks.strict && canJoin(group, call, target, liveAfter[call.number])))
            closeGroup();
        if (fuses)
            group.push_back(&call);
        else if (kind == Pass::Spec::Kind::Pixel) // It is still compiled, so that its mistakes are reported.
            addPixelKernel(target, {&call}, liveAfter[call.number]);
        else if (kind == Pass::Spec::Kind::Filter)
            addFilterKernels(target, call);
        else
            program.calls.push_back(call);
    }
    closeGroup();
    program.markUse();
    return program;
}

} // namespace osgCuda::detail
