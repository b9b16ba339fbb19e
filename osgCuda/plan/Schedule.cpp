#include "plan/Schedule.h"

#include "plan/SharedStorage.h"
#include "program/Draws.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Step = Plan::Step;
using Validity = std::map<ResourceId, std::set<Storage>>;

/// The forms in which a launch takes a resource. A buffer for a constant is among no arguments.
std::vector<Storage> storagesOf(ResourceId resource, const Launch& launch)
{
    std::vector<Storage> storages;
    for (const Argument& argument : launch.arguments)
        if (argument.operand.is(resource))
            storages.push_back(argument.storage());
    return storages.empty() ? std::vector{Storage::Memory} : storages;
}

/// Follows where each resource is valid through the frame, and inserts the resets and copies that it needs.
class Scheduler
{
public:
    Scheduler(const Program& program, Plan& plan) : _program(program), _plan(plan), _valid(program.resources.size()) {}

    void schedule()
    {
        for (const Resource& resource : _program.resources) {
            Plan::Placement& placement = _plan.placements.add({});
            const bool inGl =
                resource.used && (resource.isImported() || resource.isDrawn || _program.display == resource.id);
            placement.inTexture = inGl && resource.image() != nullptr;
            placement.inBuffer = inGl && resource.buffer() != nullptr && resource.bytes() > 0;
            placement.inPlace = placement.inBuffer && resource.isImported() && !needsOwnMemory(resource.id);
            placement.home = resource.buffer() != nullptr ? Storage::Memory : Storage::Array;
            placement.written = _program.isWritten(resource.id);
        }
        std::multimap<std::size_t, std::size_t> callsOfPass;
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
            if (!_program.calls[i].dropped)
                callsOfPass.emplace(_program.calls[i].number, i);
        for (const auto [kind, index] : _program.order)
            if (kind == Position::Begin)
                begin(index);
            else if (kind == Position::End)
                end(index);
            else if (kind == Position::Split)
                split();
            else
                for (auto [call, last] = callsOfPass.equal_range(index); call != last; ++call)
                    run(call->second);
        restoreTextures();
        for (const Program::Result& exported : _program.exports)
            need(exported.resource, Storage::Memory);
        for (const Resource& resource : _program.resources)
            if (resource.used)
                finish(resource);
        if (_program.isSplit)
            markPhases();
        spreadOverSwaps([&](ResourceId from, ResourceId to) {
            const Plan::Placement& own = _plan.placements[from];
            Plan::Placement& other = _plan.placements[to];
            const bool gainsArray = own.inArray && !std::exchange(other.inArray, true);
            return (own.inMemory && !std::exchange(other.inMemory, true)) || gainsArray;
        });
    }

private:
    /// GL's memory has no lasting address, which a texture over it and another node would need; and cannot be swapped.
    bool needsOwnMemory(ResourceId buffer) const
    {
        for (const Launch& launch : _plan.launches)
            for (const Argument& argument : launch.arguments)
                if (argument.operand.is(buffer) && argument.form == Argument::Form::Table)
                    return true;
        return _program.isSwapped(buffer) ||
               std::any_of(_program.exports.begin(), _program.exports.end(),
                           [&](const Program::Result& each) { return each.resource == buffer; });
    }

    void allocate(ResourceId resource, Storage storage)
    {
        Plan::Placement& placement = _plan.placements[resource];
        if (!placement.inArray && !placement.inMemory && !placement.inTexture)
            placement.home = storage;
        (storage == Storage::Array ? placement.inArray : placement.inMemory) = true;
    }

    void bring(ResourceId resource, Storage storage)
    {
        Plan::Placement& placement = _plan.placements[resource];
        std::set<Storage>& valid = _valid[resource];
        if (valid.empty()) {
            placement.contentMatters = !placement.written || _program[resource].lifetime != Lifetime::Transient;
            if (!placement.contentMatters)
                _plan.steps.push_back({Step::Kind::Reset, resource});
            else if (placement.inBuffer && !placement.inPlace && _program[resource].isImported())
                _plan.steps.push_back({Step::Kind::FromGl, resource});
            valid.insert(placement.home);
        }
        if (valid.insert(storage).second)
            _plan.steps.push_back({storage == Storage::Array ? Step::Kind::ToArray : Step::Kind::ToMemory, resource});
    }

    void need(ResourceId resource, Storage storage)
    {
        allocate(resource, storage);
        bring(resource, storage);
    }

    bool isWithin(std::optional<std::size_t> inner, std::size_t block) const
    {
        return inner && (*inner == block || isWithin(_program.blocks[*inner].parent, block));
    }

    /// Where each resource of a block is valid whenever that starts or ends, however often it runs: what it only reads
    /// in all forms that it takes, and what it writes in the first.
    Validity invariantOf(std::size_t index) const
    {
        const Block& block = _program.blocks[index];
        Validity invariant;
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
            if (const Call& call = _program.calls[i]; !call.dropped && isWithin(call.block, index))
                for (const Use& use : call.uses)
                    for (const Storage storage : storagesOf(use.resource, _plan.launches[i]))
                        if ((block.liveBefore.count(use.resource) > 0 || _program.isSwapped(use.resource)) &&
                            (invariant.count(use.resource) == 0 || block.written.count(use.resource) == 0))
                            invariant[use.resource].insert(storage);
        for (const ResourceId id : block.written)
            if (_program.isSwapped(id))
                invariant.try_emplace(id, _valid[id].empty() ? std::set{_plan.placements[id].home} : _valid[id]);
        return invariant;
    }

    /// A copy of what is `written` will go out of date.
    void establish(const Validity& invariant, const std::set<ResourceId>& written)
    {
        for (const auto& [resource, storages] : invariant) {
            for (const Storage storage : storages)
                need(resource, storage);
            if (written.count(resource) > 0)
                _valid[resource] = storages;
        }
    }

    void begin(std::size_t block)
    {
        Validity invariant = invariantOf(block);
        establish(invariant, _program.blocks[block].written);
        _open.emplace_back(_plan.steps.size(), std::move(invariant));
        _plan.steps.push_back({Step::Kind::Begin, {}, block});
    }

    void end(std::size_t block)
    {
        for (const auto& [first, second] : _program.blocks[block].swaps)
            std::swap(_valid[first], _valid[second]);
        if (!_program.blocks[block].swaps.empty())
            _plan.steps.push_back({Step::Kind::Swap, {}, block});
        const auto& [start, invariant] = _open.back();
        establish(invariant, _program.blocks[block].written);
        _plan.steps[start].jump = _plan.steps.size();
        _plan.steps.push_back({Step::Kind::End, {}, block, start});
        _open.pop_back();
    }

    /// Calls `spread` both ways for each pair that is swapped, until it says of none that it changed something.
    template <class Spread> void spreadOverSwaps(const Spread& spread) const
    {
        for (bool changed = true; std::exchange(changed, false);)
            for (const Block& block : _program.blocks)
                for (const auto& [first, second] : block.swaps)
                    changed = spread(first, second) || spread(second, first) || changed;
    }

    /// Whatever may end up in a texture's place gets memory, through which the two can change their content.
    void restoreTextures()
    {
        std::set<ResourceId> near;
        spreadOverSwaps([&](ResourceId from, ResourceId to) {
            return (_plan.placements[from].inTexture || near.count(from) > 0) && near.insert(to).second;
        });
        for (const ResourceId image : near) {
            establish({{image, {Storage::Array}}}, near);
            allocate(image, Storage::Memory);
        }
        if (!near.empty())
            _plan.steps.push_back({Step::Kind::Restore});
    }

    void run(std::size_t call)
    {
        for (const auto [resource, access] : _program.calls[call].uses)
            for (const Storage storage : storagesOf(resource, _plan.launches[call])) {
                allocate(resource, storage);
                if (access != Access::Replace)
                    bring(resource, storage);
                if (access != Access::Read) // What a call writes, it takes in one storage.
                    _valid[resource] = {storage};
            }
        _plan.steps.push_back({Step::Kind::Run, {}, call});
    }

    void giveToGl(ResourceId buffer)
    {
        const Plan::Placement& placement = _plan.placements[buffer];
        need(buffer, Storage::Memory);
        if (!placement.inPlace && (placement.written || !_program[buffer].isImported()) && _given.insert(buffer).second)
            _plan.steps.push_back({Step::Kind::ToGl, buffer});
    }

    /// GL gets all back there, as at the end of a frame.
    void split()
    {
        restoreTextures();
        for (const Resource& resource : _program.resources)
            if (_plan.placements[resource.id].inTexture && !_valid[resource.id].empty())
                bring(resource.id, Storage::Array);
        for (const Program::Draw& draw : _program.draws)
            for (const ResourceId buffer : resourcesOf(draw, _program))
                if (_plan.placements[buffer].inBuffer)
                    giveToGl(buffer);
        _plan.steps.push_back({Step::Kind::Split});
    }

    void markPhases()
    {
        // Each frame starts by giving the display's texture the content that it lacks.
        for (const Resource& resource : _program.resources) {
            Plan::Placement& placement = _plan.placements[resource.id];
            placement.isEarly = _program.isSwapped(resource.id) ||
                                (placement.inTexture && placement.contentMatters && !resource.isImported());
            placement.isLate = placement.isEarly;
        }
        bool Plan::Placement::*phase = &Plan::Placement::isEarly;
        for (const Step& step : _plan.steps)
            if (step.kind == Step::Kind::Split)
                phase = &Plan::Placement::isLate;
            else if (step.kind == Step::Kind::Run)
                for (const Use& use : _program.calls[step.index].uses)
                    _plan.placements[use.resource].*phase = true;
            else if (step.hasResource())
                _plan.placements[step.resource].*phase = true;
        for (const Program::Result& result : _program.results)
            _plan.placements[result.resource].isLate = true;
    }

    void finish(const Resource& resource)
    {
        Plan::Placement& placement = _plan.placements[resource.id];
        allocate(resource.id, placement.home);
        if (placement.inTexture || resource.lifetime == Lifetime::Persistent || _valid[resource.id].empty())
            bring(resource.id, placement.home);
        if (placement.inBuffer)
            giveToGl(resource.id);
        placement.last = _valid[resource.id].count(Storage::Memory) > 0 ? Storage::Memory : Storage::Array;
    }

    const Program& _program;
    Plan& _plan;
    ResourceTable<std::set<Storage>> _valid;
    std::set<ResourceId> _given;
    std::vector<std::pair<std::size_t, Validity>> _open; ///< The Begin step and the invariant of each block in hand.
};

} // namespace

void schedule(const Program& program, Plan& plan)
{
    Scheduler(program, plan).schedule();
    shareStorage(program, plan);
}

} // namespace osgCuda::detail
