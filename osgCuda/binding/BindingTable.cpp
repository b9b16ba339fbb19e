#include "binding/BindingTable.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// The longest ring of textures that stays registered.
constexpr int idleFrames = 8;

bool isOutput(const Program& program, ResourceId image)
{
    return program.display == image || program.isWritten(image);
}

} // namespace

void BindingTable::adopt(const Program& program, std::initializer_list<const BoundImages*> images)
{
    const auto find = [&](const std::string& name) -> const BoundImage* {
        for (const BoundImages* some : images)
            if (some != nullptr && some->count(name) > 0)
                return &some->at(name);
        return nullptr;
    };
    for (auto& bound : std::exchange(_bindings, {}))
        _idle.push_back({std::move(bound.second)});

    _sources = {};
    for (const Resource& resource : program.resources) {
        const BoundImage* named = _sources.add(find(resource.name));
        const BoundImage* source = program.display == resource.id ? find(displayBinding)
                                   : resource.isImported()        ? named
                                                                  : nullptr;
        if (source == nullptr || !(resource.measured || resource.name == "scene"))
            continue;
        const bool written = isOutput(program, resource.id);
        const Origin& origin = resource.image()->spec.origin;
        const auto same = std::find_if(_idle.begin(), _idle.end(),
                                       [&](const Idle& idle) { return idle.binding->serves(*source, written); });
        if (same == _idle.end()) {
            _bindings.emplace(resource.id, std::make_unique<ImageBinding>(resource.name, origin, *source, written));
            continue;
        }
        same->binding->rename(resource.name, origin);
        _bindings.emplace(resource.id, std::move(same->binding));
        _idle.erase(same);
    }
}

/// Links to one texture share its registration, so a stale one must go before any other link is made.
void BindingTable::dropIdle()
{
    const auto spent = [](const Idle& idle) { return idle.frames > idleFrames || !idle.binding->isWorthKeeping(); };
    _idle.erase(std::remove_if(_idle.begin(), _idle.end(), spent), _idle.end());
    for (Idle& idle : _idle)
        ++idle.frames;
}

bool BindingTable::refresh(osg::State& state, const CullId& cull)
{
    dropIdle();
    for (const auto& [resource, binding] : _bindings)
        try {
            _changed = binding->refresh(state, cull) || _changed;
        } catch (...) {
            // It may have let go of its texture, whose address another can then take.
            binding->disconnect();
            _changed = true;
            throw;
        }
    return std::exchange(_changed, false);
}

bool BindingTable::anyVanished() const
{
    return std::any_of(_bindings.begin(), _bindings.end(),
                       [](const auto& bound) { return bound.second->hasVanished(); });
}

ResourceTable<TextureFacts> BindingTable::facts() const
{
    ResourceTable<TextureFacts> facts(_sources.size());
    for (const auto& [resource, binding] : _bindings)
        facts[resource] = binding->facts();
    return facts;
}

void BindingTable::supply(osg::State& state, const Program& program, const ResourceTable<Shape>& shapes)
{
    for (const auto& [resource, binding] : _bindings)
        if (isOutput(program, resource))
            binding->supply(state, shapes[resource]);
}

std::vector<ResourceId> BindingTable::connect(Transport& transport, const Plan& plan)
{
    std::vector<ResourceId> fresh;

    for (const auto& [resource, binding] : _bindings) {
        if (!plan.placements[resource].inTexture)
            binding->disconnect();
        else if (binding->connect(transport))
            fresh.push_back(resource);
    }
    return fresh;
}

void BindingTable::disconnect()
{

    _idle.clear();
    for (const auto& bound : _bindings)
        bound.second->disconnect();
}

ImageBinding* BindingTable::bindingOf(ResourceId resource) const
{
    const auto found = _bindings.find(resource);
    return found != _bindings.end() ? found->second.get() : nullptr;
}

} // namespace osgCuda::detail
