#pragma once

#include "backend/Transport.h"
#include "binding/ImageTracker.h"
#include "gl/Staging.h"

namespace osgCuda::detail {

/// The GL names of the textures that the nodes of a handover write, each with the storage that their kernels work on,
/// and whether as a whole.
using Written = std::vector<std::pair<GLuint, std::pair<GlImage::Storage, ImageKind>>>;

/// One of a program's images that lives in GL, and its way to the device: directly, or through a staging texture.
/// For the draw thread. Errors name the image.
class ImageBinding
{
public:
    ImageBinding(std::string name, Origin origin, const BoundImage& source, bool written);

    bool serves(const BoundImage& source, bool written) const
    {
        return written == _written && _tracker->source().sameImage(source);
    }
    void rename(const std::string& name, const Origin& origin)
    {
        _name = name;
        _origin = origin;
    }
    /// Whether it could go on as it is, were its texture bound again.
    bool isWorthKeeping() const
    {
        const osg::Texture* texture = _tracker->source().texture;
        return _link && texture != nullptr && texture->referenceCount() > 1 && _tracker->isCurrent();
    }

    /// Returns whether the image is other storage than before.
    bool refresh(osg::State& state, const CullId& cull);
    TextureFacts facts() const { return _tracker->facts(); }
    const GlImage& image() const { return _tracker->image(); }
    bool hasVanished() const { return _tracker->hasVanished(); }
    /// Gives an output the size and format that it lacks.
    void supply(osg::State& state, const Shape& shape);

    /// Returns whether the link is new, and so holds nothing of earlier frames.
    bool connect(Transport& transport);
    void disconnect();
    /// Null unless connected.
    Link* link() const { return _link.get(); }

    void addTo(Written& written) const;
    /// Whether those writes reach this link, or its own writes follow them, only by way of GL.
    bool needsFromGl(const Written& written) const;

    void beforeKernels();
    void afterKernels();

private:
    template <class Work> auto named(Work work) const;
    const GlImage& linked() const { return _staging ? _staging->image() : image(); }

    std::string _name;
    Origin _origin;
    bool _written;
    std::optional<ImageTracker> _tracker;
    std::optional<gl::Staging> _staging;
    std::unique_ptr<Link> _link; // Last, so that it is unregistered before the staging texture goes.
};

} // namespace osgCuda::detail
