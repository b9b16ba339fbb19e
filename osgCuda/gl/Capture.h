#pragma once

#include "gl/Framebuffers.h"
#include "gl/Textures.h"

namespace osgCuda::detail::gl {

/// Blits what no shader can read (a renderbuffer, the window, anything multisampled) into a texture.
class Capture
{
public:
    /// Throws Error if the framebuffer lacks that buffer, or GL refuses.
    const GlImage& take(const Region& region, Aspect aspect);
    /// For a multisampled texture.
    const GlImage& take(const GlImage& image);

    /// The texture behind the colour buffer that was taken last, or 0.
    GLuint attachedTexture() const { return _attached; }

private:
    std::optional<Texture> _texture;
    GLenum _format = 0; ///< 0 until a copy into the texture has succeeded.
    GLuint _attached = 0;
};

} // namespace osgCuda::detail::gl
