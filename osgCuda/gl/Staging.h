#pragma once

#include "gl/CopyShader.h"
#include "gl/Textures.h"

namespace osgCuda::detail::gl {

/// A stand-in that every transport takes, for an image that one does not. The copies stay on the GPU: a compute
/// shader where there can be one, else a pixel buffer.
class Staging
{
public:
    enum class Route { Auto, PixelBuffer };

    /// Throws Error.
    Staging(const GlImage& image, Route route);

    /// The stand-in, with the image's shape.
    const GlImage& image() const { return _standIn; }

    /// Whether this can stage `image` too: the same in all but its GL name.
    bool fits(const GlImage& image) const;

    void copyIn(const GlImage& image);
    void copyOut(const GlImage& image);

private:
    void copyThroughBuffer(const GlImage& from, const GlImage& to);

    GlImage _original;
    Texture _texture;
    GlImage _standIn;
    bool _shaders;
    std::optional<CopyShader> _in;
    std::optional<CopyShader> _out;
    Object _buffer{Object::Kind::Buffer};
    GLsizeiptr _bufferBytes = 0;
};

} // namespace osgCuda::detail::gl
