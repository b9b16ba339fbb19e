#pragma once

#include "gl/Textures.h"

namespace osgCuda::detail::gl {

/// Part of one buffer of a framebuffer.
struct Region
{
    GLuint framebuffer = 0;
    Aspect aspect = Aspect::Colour;
    GLenum colourBuffer = GL_COLOR_ATTACHMENT0; ///< Framebuffer 0 gives the buffer that it draws to.
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
};

/// Blits what no shader can read (a renderbuffer, the window, anything multisampled) into a texture.
class Capture
{
public:
    /// Throws Error if the framebuffer lacks that buffer, or GL refuses.
    const GlImage& take(const Region& region);
    /// For a multisampled texture.
    const GlImage& take(const GlImage& image);

    /// The texture behind the colour buffer that was taken last, or 0.
    GLuint attachedTexture() const { return _attached; }

private:
    std::optional<Texture> _texture;
    GLenum _format = 0;
    GLuint _attached = 0;
};

} // namespace osgCuda::detail::gl
