#pragma once

#include "backend/Transport.h"
#include "binding/ImageTracker.h"
#include "gl/Staging.h"

namespace osgCuda::detail {

/// The GL names of the textures that the nodes of a handover write, each with the storage that their kernels work on.
using Written = std::vector<std::pair<GLuint, GlImage::Storage>>;

/// One of a program's images that lives in GL, and its way to the device: directly, or through a staging texture.
/// For the draw thread. Errors name the image.
class ImageBinding
{
public:
    ImageBinding(std::string name, Origin origin, const BoundImage& source, bool written);

    bool serves(const std::string& name, const BoundImage& source, bool written) const
    {
        return name == _name && written == _written && _reader->source().sameImage(source);
    }

    /// Returns whether the plan must be made again.
    bool refresh(osg::State& state, const Snapshot& snapshot);
    TextureFacts facts() const { return _reader->facts(); }
    const GlImage& image() const { return _reader->image(); }
    bool hasVanished() const { return _reader->hasVanished(); }
    /// Gives an output the size and format that it lacks.
    void supply(osg::State& state, const Shape& shape);

    /// Returns whether the link is new, and so holds nothing of earlier frames.
    bool connect(Transport& transport);
    void disconnect();
    /// Null unless connected.
    Link* link() const { return _link.get(); }

    void addTo(Written& written) const;
    /// Whether those writes reach this slot's link, or its own writes follow them, only by way of GL.
    bool needsFromGl(const Written& written) const;

    void beforeKernels();
    void afterKernels();

private:
    template <class Work> auto named(Work work) const;
    const GlImage& linked() const { return _staging ? _staging->image() : image(); }

    std::string _name;
    Origin _origin;
    bool _written;
    std::optional<ImageTracker> _reader;
    std::optional<gl::Staging> _staging;
    std::unique_ptr<Link> _link; // Last, so that it is unregistered before the staging texture goes.
};

} // namespace osgCuda::detail
