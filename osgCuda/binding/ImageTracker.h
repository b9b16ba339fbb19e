#pragma once

#include "binding/BoundImage.h"
#include "gl/Capture.h"
#include "plan/Shapes.h"

namespace osgCuda::detail {

/// Follows one BoundImage from frame to frame and tells which GL image it is now. CUDA reports nothing when a
/// registered texture is resized or deleted, so this is where every such change must be seen. For the draw thread.
class ImageTracker
{
public:
    ImageTracker(BoundImage source, bool written);
    ImageTracker(const ImageTracker&) = delete;
    ImageTracker& operator=(const ImageTracker&) = delete;
    ~ImageTracker();

    const BoundImage& source() const { return _source; }

    /// Uploads or captures what this frame needs. Returns whether image() is other storage than before. Throws Error.
    bool refresh(osg::State& state, const CullId& cull);

    /// Whether a texture is still as the last refresh() found it. If not, it must be registered again.
    bool isCurrent() const;

    /// Gives a texture the size and format that it lacks, or that we gave it before.
    void supply(osg::State& state, const Shape& shape);

    const GlImage& image() const { return _image; }
    TextureFacts facts() const;
    /// The GL name of the application's texture that holds the pixels, or 0.
    GLuint original() const { return _source.buffer ? _capture.attachedTexture() : _texture.name; }
    /// Whether it has shrunk to nothing, as in a minimized window.
    bool hasVanished() const { return _vanished; }

    /// Whether the storage may change at any frame without a sign, as that of a video may.
    bool storageMayMove() const { return _storageMayMove; }
    bool hasMipmaps() const { return _hasMipmaps; }

private:
    bool refreshTexture(osg::State& state);
    void adopt(osg::State& state);
    bool willUpload() const;
    gl::Region regionOfCamera(osg::State& state, const CullId& cull) const;
    bool take(const GlImage& captured);

    BoundImage _source;
    bool _written;
    unsigned _contextID = 0;
    osg::ref_ptr<osg::Texture::TextureObject> _object; ///< Held, so that no other takes its address.
    std::vector<std::pair<const osg::Image*, unsigned>> _images;
    bool _wantsMipmaps = false;
    bool _hasMipmaps = false;
    bool _storageMayMove = false;
    bool _vanished = false;
    GlImage _texture;
    GlImage _image; ///< _texture, or what was captured.
    gl::Capture _capture;
};

} // namespace osgCuda::detail
