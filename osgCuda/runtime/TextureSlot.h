#pragma once

#include "compute/Transport.h"
#include "gl/Staging.h"
#include "runtime/SourceReader.h"

namespace osgCuda::detail {

/// One of a program's images that lives in GL, and its way to the device: directly, or through a staging texture.
/// For the draw thread. Errors name the image.
class TextureSlot
{
public:
    TextureSlot(std::string name, Origin origin, const Source& source, bool written);

    bool serves(const std::string& name, const Source& source, bool written) const
    {
        return name == _name && written == _written && _reader->source().sameImage(source);
    }

    /// Returns whether the plan must be made again.
    bool refresh(osg::State& state, const Snapshot& snapshot);
    TextureFacts facts() const { return _reader->facts(); }
    const GlImage& image() const { return _reader->image(); }

    /// Returns whether the link is new, and so holds nothing of earlier frames.
    bool connect(osg::State& state, Transport& transport, const Shape& shape);
    void disconnect();
    Link& link() const { return *_link; }

    void beforeKernels();
    void afterKernels();

private:
    template <class Work> auto named(Work work) const;

    std::string _name;
    Origin _origin;
    bool _written;
    std::optional<SourceReader> _reader;
    std::optional<gl::Staging> _staging;
    std::unique_ptr<Link> _link; // Last, so that it is unregistered before the staging texture goes.
};

} // namespace osgCuda::detail
