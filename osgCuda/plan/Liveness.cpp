#include "plan/Liveness.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Live = std::set<ResourceId>;

Live liveAtEnd(const Program& program)
{
    Live live;
    for (const std::vector<Program::Result>* some : {&program.results, &program.exports})
        for (const Program::Result& result : *some)
            live.insert(result.resource);
    for (const Resource& resource : program.resources)
        if (resource.lifetime != Lifetime::Transient || resource.isDrawn || program.display == resource.id)
            live.insert(resource.id);
    return live;
}

void passBack(Call& call, Live& live)
{
    call.dropped = !call.hasEffects && std::none_of(call.uses.begin(), call.uses.end(), [&](const Use& use) {
        return use.access != Access::Read && live.count(use.resource) > 0;
    });
    if (call.dropped)
        return;
    for (const Use& use : call.uses)
        if (use.access == Access::Replace)
            live.erase(use.resource);
        else
            live.insert(use.resource);
}

void swapBack(const Block& block, Live& live)
{
    for (const auto& [first, second] : block.swaps)
        if (live.count(first) != live.count(second))
            for (const ResourceId each : {first, second})
                if (live.erase(each) == 0)
                    live.insert(each);
}

} // namespace

std::vector<std::set<ResourceId>> dropDeadCalls(Program& program)
{
    std::vector<Live> liveAfter(program.calls.size());
    std::vector<Live> afterBlock(program.blocks.size());
    // What a loop reads at its start is live at its end, so this goes round until no loop gains any.
    for (bool grew = true; std::exchange(grew, false);) {
        Live live = liveAtEnd(program);
        for (auto at = program.order.rbegin(); at != program.order.rend(); ++at) {
            if (at->kind == Position::Split)
                continue;
            if (at->kind == Position::Pass) {
                liveAfter[at->index] = live;
                passBack(program.calls[at->index], live);
                continue;
            }
            Block& block = program.blocks[at->index];
            if (at->kind == Position::End) {
                afterBlock[at->index] = live;
                if (block.repeat)
                    live.insert(block.liveBefore.begin(), block.liveBefore.end());
                swapBack(block, live);
                continue;
            }
            live.insert(afterBlock[at->index].begin(), afterBlock[at->index].end()); // It may not run.
            grew = (std::exchange(block.liveBefore, live) != live && block.repeat) || grew;
        }
    }
    return liveAfter;
}

} // namespace osgCuda::detail
