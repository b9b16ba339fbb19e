#include "runtime/ControlFlow.h"

#include "program/Control.h"

#include <algorithm>

namespace osgCuda::detail {

void ControlFlow::adopt(const Program& program)
{
    std::multiset<std::string> done;
    for (const State& state : std::exchange(_states, {}))
        if (state.hasRun)
            done.insert(state.fingerprint);
    for (const Block& block : program.blocks)
        _states.push_back({block.fingerprint, block.once && !done.extract(block.fingerprint).empty()});
}

void ControlFlow::beginFrame(const Program& program, const ResourceStore& resources)
{
    for (std::size_t i = 0; i < _states.size(); ++i)
        if (const Block& block = program.blocks[i]; block.once)
            _states[i].hasRun = _states[i].hasRun && !resources.wasReset() &&
                                std::none_of(block.written.begin(), block.written.end(),
                                             [&](ResourceId id) { return resources.hasRestarted(id); });
}

bool ControlFlow::enter(const Block& block, std::size_t index, const Values& values)
{
    State& state = _states[index];
    state.iteration = 0;
    state.runs = block.once && state.hasRun ? 0 : runsOf(block, values.parameters);
    return state.runs > 0;
}

bool ControlFlow::repeats(std::size_t index)
{
    State& state = _states[index];
    if (++state.iteration < state.runs)
        return true;
    state.hasRun = true;
    return false;
}

} // namespace osgCuda::detail
