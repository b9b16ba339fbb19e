#pragma once

#include "binding/ImageBinding.h"

namespace osgCuda::detail {

/// All of one runner's images that live in GL. For the draw thread.
///
/// Bindings go by texture and not by name. One that falls out of use is kept for some frames, so that textures which
/// change places, or take turns in a ring, stay registered.
class BindingTable
{
public:
    /// The first of `images` that has a name counts. Each is null, or lasts until the next call.
    void adopt(const Program& program, std::initializer_list<const BoundImages*> images);
    /// Null for a resource that has none.
    const BoundImage* sourceOf(ResourceId resource) const { return _sources[resource]; }

    /// Once in a frame. Returns whether any storage has changed; if it throws, the next call still tells of that.
    bool refresh(osg::State& state, const CullId& cull);
    bool anyVanished() const;
    ResourceTable<TextureFacts> facts() const;
    /// Gives outputs the sizes and formats that they lack.
    void supply(osg::State& state, const Program& program, const ResourceTable<Shape>& shapes);

    /// Links the images that the plan has in textures, and no others. Returns those whose links are new.
    std::vector<ResourceId> connect(Transport& transport, const Plan& plan);
    void disconnect();
    /// Null for a resource that has none.
    ImageBinding* bindingOf(ResourceId resource) const;

private:
    struct Idle
    {
        std::unique_ptr<ImageBinding> binding;
        int frames = 0;
    };

    void dropIdle();

    ResourceTable<const BoundImage*> _sources;
    std::map<ResourceId, std::unique_ptr<ImageBinding>> _bindings;
    std::vector<Idle> _idle;

    bool _changed = false;
};

} // namespace osgCuda::detail
