#include "plan/Specialize.h"

#include "base/Errors.h"
#include "codegen/FilterKernels.h"
#include "codegen/Fusion.h"
#include "plan/Liveness.h"
#include "program/Draws.h"

#include <utility>

namespace osgCuda::detail {

namespace {

std::string layoutOf(const Resource& resource)
{
    if (const ImageDescription* image = resource.image())
        return fmt::format("{} {}{}", sizeName(image->shape), formatName(image->shape.format),
                           image->shape.isFlat() ? "" : fmt::format(" ({})", kindName(image->kind)));
    return fmt::format("{} of {}", resource.count(), typeName(resource.buffer()->type));
}

void checkSwaps(const Program& program)
{
    for (const Block& block : program.blocks)
        for (const auto& [first, second] : block.swaps)
            if (layoutOf(program[first]) != layoutOf(program[second]) ||
                program[first].bytes() != program[second].bytes())
                refuse(block.origin, "{} cannot swap '{}', which is {}, and '{}', which is {}", block.label,
                       program[first].name, layoutOf(program[first]), program[second].name, layoutOf(program[second]));
}

} // namespace

Program specialize(Program program, const ResourceTable<Shape>& shapes, const DeviceTraits& traits)
{
    for (Resource& resource : program.resources)
        if (auto* image = std::get_if<ImageDescription>(&resource.description))
            image->shape = shapes[resource.id];
        else if (auto& buffer = std::get<BufferDescription>(resource.description); buffer.countFrom || resource.isFed)
            buffer.count = static_cast<std::size_t>(shapes[resource.id].width);
    checkSwaps(program);
    checkDrawCounts(program);
    const std::vector<std::set<ResourceId>> liveAfter = dropDeadCalls(program);
    const std::vector<Call> passes = std::exchange(program.calls, {});

    const Target target{program, traits};
    std::vector<const Call*> group;
    const auto closeGroup = [&] {
        if (!group.empty())
            addPixelKernel(target, group, liveAfter[group.back()->number]);
        group.clear();
    };
    for (const Position& position : program.order) {
        if (position.kind != Position::Pass) {
            closeGroup();
            continue;
        }
        const Call& call = passes[position.index];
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
