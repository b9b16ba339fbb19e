#include "plan/SharedStorage.h"

#include <algorithm>

namespace osgCuda::detail {

void shareStorage(const Program& program, Plan& plan)
{
    using Step = Plan::Step;
    std::vector<ResourceId> order; // By first use.
    std::map<ResourceId, std::pair<std::size_t, std::size_t>> lives;
    const auto touch = [&](ResourceId resource, std::size_t step) {
        if (lives.try_emplace(resource, step, step).second)
            order.push_back(resource);
        lives[resource].second = step;
    };
    std::size_t blockEnd = 0; // What a block touches may be needed again until it ends.
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        const Step& step = plan.steps[i];
        blockEnd = std::max({blockEnd, i, step.kind == Step::Kind::Begin ? step.jump : 0});
        const auto touchUntilEnd = [&](ResourceId resource) {
            touch(resource, i);
            touch(resource, blockEnd);
        };
        if (step.hasResource())
            touchUntilEnd(step.resource);
        else if (step.kind == Step::Kind::Run)
            for (const Use& use : program.calls[step.index].uses)
                touchUntilEnd(use.resource);
    }
    for (const std::vector<Program::Result>* some : {&program.results, &program.exports})
        for (const Program::Result& result : *some)
            touch(result.resource, plan.steps.size());

    std::vector<ResourceId> owners;
    for (const ResourceId id : order) {
        Plan::Placement& placement = plan.placements[id];
        const ImageDescription* image = program[id].image();
        if (image == nullptr || placement.inTexture || placement.contentMatters || program.isSwapped(id) ||
            program[id].lifetime != Lifetime::Transient)
            continue;
        const auto owner = std::find_if(owners.begin(), owners.end(), [&](ResourceId other) {
            return program[other].image()->shape == image->shape && lives[other].second < lives[id].first;
        });
        if (owner == owners.end()) {
            owners.push_back(id);
            continue;
        }
        placement.borrowsFrom = *owner;
        lives[*owner].second = lives[id].second;
        plan.placements[*owner].inArray = plan.placements[*owner].inArray || placement.inArray;
        plan.placements[*owner].inMemory = plan.placements[*owner].inMemory || placement.inMemory;
    }
}

} // namespace osgCuda::detail
