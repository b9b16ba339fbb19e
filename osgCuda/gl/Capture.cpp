#include "gl/Glew.h"

#include "gl/Capture.h"
#include <utility>

namespace osgCuda::detail::gl {

const GlImage& Capture::take(const Region& region, Aspect aspect)
{
    const Buffers buffers = describe(region);
    buffers.require(aspect);
    Format colour = buffers.colour.value_or(Format{});
    if (region.framebuffer == 0 && colour.element == Element::Srgb8) // Drivers say so of a window that merely could be.
        colour.element = Element::Unorm8;
    const GLenum format = aspect == Aspect::Colour ? internalFormatOf(colour) : buffers.depthStencil;
    _attached = aspect == Aspect::Colour ? buffers.colourTexture : 0;

    const bool fresh = std::exchange(_format, 0) != format || _texture->image().shape.width != region.width ||
                       _texture->image().shape.height != region.height;
    if (fresh)
        _texture.emplace(Shape{region.width, region.height, {}}, format, aspect);
    copy(region, _texture->image(), colour.element == Element::Srgb8, fresh);
    _format = format;
    return _texture->image();
}

const GlImage& Capture::take(const GlImage& image)
{
    const Framebuffer framebuffer(image);
    return take({framebuffer.name(), GL_NONE, 0, 0, image.shape.width, image.shape.height}, image.aspect);
}

} // namespace osgCuda::detail::gl
