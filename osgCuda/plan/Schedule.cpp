#include "plan/Schedule.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Step = Plan::Step;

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
            placement.inTexture = resource.used && (resource.isImported() || _program.display == resource.id);
            placement.home = resource.buffer() != nullptr ? Storage::Memory : Storage::Array;
            placement.written = _program.isWritten(resource.id);
        }
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
            if (!_program.calls[i].dropped)
                run(i);
        for (const Resource& resource : _program.resources)
            if (resource.used)
                finish(resource);
    }

private:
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
            valid.insert(placement.home);
        }
        if (valid.insert(storage).second)
            _plan.steps.push_back({storage == Storage::Array ? Step::Kind::ToArray : Step::Kind::ToMemory, resource});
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

    void finish(const Resource& resource)
    {
        Plan::Placement& placement = _plan.placements[resource.id];
        allocate(resource.id, placement.home);
        if (placement.inTexture || resource.lifetime == Lifetime::Persistent || _valid[resource.id].empty())
            bring(resource.id, placement.home);
        placement.last = _valid[resource.id].count(Storage::Memory) > 0 ? Storage::Memory : Storage::Array;
    }

    const Program& _program;
    Plan& _plan;
    ResourceTable<std::set<Storage>> _valid;
};

/// Lets an image that lives for part of a frame take the storage of one that is done with it.
void shareStorage(const Program& program, Plan& plan)
{
    std::vector<ResourceId> order; // By first use.
    std::map<ResourceId, std::pair<std::size_t, std::size_t>> lives;
    const auto touch = [&](ResourceId resource, std::size_t step) {
        if (lives.try_emplace(resource, step, step).second)
            order.push_back(resource);
        lives[resource].second = step;
    };
    for (std::size_t i = 0; i < plan.steps.size(); ++i)
        if (const Step& step = plan.steps[i]; step.kind != Step::Kind::Run)
            touch(step.resource, i);
        else
            for (const Use& use : program.calls[step.call].uses)
                touch(use.resource, i);
    for (const auto& [name, result] : program.results)
        touch(result, plan.steps.size());

    std::vector<ResourceId> owners;
    for (const ResourceId id : order) {
        Plan::Placement& placement = plan.placements[id];
        const ImageDescription* image = program[id].image();
        if (image == nullptr || placement.inTexture || placement.contentMatters ||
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

} // namespace

void schedule(const Program& program, Plan& plan)
{
    Scheduler(program, plan).schedule();
    shareStorage(program, plan);
}

} // namespace osgCuda::detail
