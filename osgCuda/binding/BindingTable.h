#pragma once

#include "binding/ImageBinding.h"

namespace osgCuda::detail {

/// All of one runner's images that live in GL. Indices follow the program's images. For the draw thread.
class BindingTable
{
public:
    /// Takes the snapshot's sources. BindingTable that stay keep their registrations.
    void adopt(const Snapshot& snapshot);
    /// For each image; null if it has none.
    const std::vector<const BoundImage*>& sources() const { return _sources; }

    /// Returns whether the plan must be made again. If it throws, the next call still tells of a change.
    bool refresh(osg::State& state, const Snapshot& snapshot);
    bool anyVanished() const;
    std::vector<TextureFacts> facts() const;

    /// Gives outputs the sizes and formats that they lack.
    void supply(osg::State& state, const Program& program, const std::vector<Shape>& shapes);
    /// Links the images that the plan has in textures, and no others. Returns those whose links are new.
    std::vector<std::size_t> connect(Transport& transport, const Program& program, const Plan& plan);
    void disconnect();
    /// Null for an image that has none.
    Link* linkOf(std::size_t image) const;

    /// In the order of the images.
    const std::vector<ImageBinding*>& connected() const { return _connected; }

private:
    std::vector<const BoundImage*> _sources;
    std::vector<std::unique_ptr<ImageBinding>> _slots;
    std::vector<ImageBinding*> _connected;
    bool _changed = false;
};

} // namespace osgCuda::detail
