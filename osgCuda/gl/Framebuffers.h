#pragma once

#include "gl/Formats.h"

namespace osgCuda::detail::gl {

/// Part of a framebuffer.
struct Region
{
    GLuint framebuffer = 0;
    GLenum colourBuffer = GL_NONE; ///< None for the first that it draws to.
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
};

/// What GL reports of the buffers behind a region.
struct Buffers
{
    std::optional<Format> colour; ///< As kernels would see it. sRGB only means that GL can encode.
    GLuint colourTexture = 0;     ///< If that is what is attached.
    GLenum depthStencil = 0;      ///< The internal format that a copy of either needs.
    bool hasDepth = false;
    bool hasStencil = false;
    int samples = 0;

    /// Throws Error if that buffer is not there.
    void require(Aspect aspect) const;
};

Buffers describe(const Region& region);

/// The one that is drawn to.
GLuint boundFramebuffer();
/// For drawing and reading.
void bindFramebuffer(GLuint name);

/// A framebuffer around one image, for a scope. Its name belongs to one context, where a texture's may be shared, so
/// none is kept.
class Framebuffer
{
public:
    /// Binds it for drawing and reading.
    explicit Framebuffer(const GlImage& image);

    GLuint name() const { return _object.name(); }

private:
    Object _object{Object::Kind::Framebuffer};
    Binding _read;
    Binding _draw;
};

/// Blits the buffer that `to.aspect` names, and resolves its samples. With `srgb`, sRGB buffers hold encoded light, and
/// without, plain numbers. `check` throws Error if GL refuses; asking stalls a threaded driver, so check once.
void copy(const Region& from, const GlImage& to, bool srgb, bool check);

} // namespace osgCuda::detail::gl
