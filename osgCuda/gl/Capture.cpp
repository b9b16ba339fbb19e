#include "gl/Glew.h"

#include "gl/Capture.h"

#include "base/Errors.h"
#include "gl/Formats.h"

namespace osgCuda::detail::gl {
namespace {

/// Of the read framebuffer; 0 where nothing is attached.
GLint attachmentValue(GLenum attachment, GLenum name)
{
    GLint value = 0;
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                          &value);
    if (value != GL_NONE)
        glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, name, &value);
    return value;
}

GLenum colourFormat(GLenum buffer, bool window)
{
    const GLenum attachment = buffer == GL_BACK ? GL_BACK_LEFT : buffer == GL_FRONT ? GL_FRONT_LEFT : buffer;
    const auto value = [&](GLenum name) { return attachmentValue(attachment, name); };
    Channels channels =
        channelsOf({value(GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE), value(GL_FRAMEBUFFER_ATTACHMENT_GREEN_SIZE),
                    value(GL_FRAMEBUFFER_ATTACHMENT_BLUE_SIZE), value(GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE)},
                   static_cast<GLenum>(value(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)));
    if (channels.bits.empty())
        refuse({}, "the camera has no such colour buffer");
    // Drivers call a window sRGB if it merely could be.
    channels.srgb = !window && value(GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
    return internalFormatOf(visibleFormat(channels));
}

/// A blit of depth or stencil needs just the source's format.
GLenum depthStencilFormat(const Region& region)
{
    const GLenum depthAttachment = region.framebuffer == 0 ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    const GLint depth = attachmentValue(depthAttachment, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    const GLint stencil = attachmentValue(region.framebuffer == 0 ? GL_STENCIL : GL_STENCIL_ATTACHMENT,
                                          GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
    if (region.aspect == Aspect::Stencil && stencil == 0)
        refuse(
            {},
            "the camera has no stencil buffer; attach a PACKED_DEPTH_STENCIL_BUFFER, or give the window stencil bits");
    if (region.aspect == Aspect::Depth && depth == 0)
        refuse({}, "the camera has no depth buffer");
    if (depth == 0)
        return GL_STENCIL_INDEX8;
    if (attachmentValue(depthAttachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        return stencil > 0 ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    if (stencil > 0)
        return GL_DEPTH24_STENCIL8;
    return depth == 16 ? GL_DEPTH_COMPONENT16 : depth == 24 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT32;
}

GLenum attachmentFor(Aspect aspect, GLenum format)
{
    if (format == GL_DEPTH_STENCIL || format == GL_DEPTH24_STENCIL8 || format == GL_DEPTH32F_STENCIL8)
        return GL_DEPTH_STENCIL_ATTACHMENT;
    return aspect == Aspect::Colour  ? GL_COLOR_ATTACHMENT0
           : aspect == Aspect::Depth ? GL_DEPTH_ATTACHMENT
                                     : GL_STENCIL_ATTACHMENT;
}

void blit(const Region& region, GLenum colourBuffer)
{
    const bool colour = region.aspect == Aspect::Colour;
    const auto readBuffer = static_cast<GLenum>(integer(GL_READ_BUFFER));
    const bool scissor = glIsEnabled(GL_SCISSOR_TEST) == GL_TRUE;
    glDisable(GL_SCISSOR_TEST);
    if (colour)
        glReadBuffer(colourBuffer);
    else
        glDrawBuffer(GL_NONE);
    glBlitFramebuffer(region.x, region.y, region.x + region.width, region.y + region.height, 0, 0, region.width,
                      region.height,
                      colour                           ? GL_COLOR_BUFFER_BIT
                      : region.aspect == Aspect::Depth ? GL_DEPTH_BUFFER_BIT
                                                       : GL_STENCIL_BUFFER_BIT,
                      GL_NEAREST);
    if (colour)
        glReadBuffer(readBuffer);
    if (scissor)
        glEnable(GL_SCISSOR_TEST);
}

} // namespace

const GlImage& Capture::take(const Region& region)
{
    const Binding read(GL_READ_FRAMEBUFFER, region.framebuffer);
    const Binding draw(GL_DRAW_FRAMEBUFFER, region.framebuffer);
    const GLenum colourBuffer =
        region.framebuffer == 0 ? static_cast<GLenum>(integer(GL_DRAW_BUFFER)) : region.colourBuffer;
    const GLenum format = region.aspect == Aspect::Colour ? colourFormat(colourBuffer, region.framebuffer == 0)
                                                          : depthStencilFormat(region);

    const bool attached = region.framebuffer != 0 && region.aspect == Aspect::Colour &&
                          attachmentValue(colourBuffer, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_TEXTURE;
    _attached =
        attached ? static_cast<GLuint>(attachmentValue(colourBuffer, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)) : 0;
    const bool fresh = !_texture || format != _format || _texture->image().shape.width != region.width ||
                       _texture->image().shape.height != region.height;
    if (fresh) {
        _texture.emplace(region.width, region.height, format, region.aspect);
        _format = format;
        glGetError(); // Only the first blit is checked, since asking stalls a threaded driver.
    }

    // A framebuffer's name belongs to one context, where a texture's may be shared; so it is not kept.
    const Object framebuffer(Object::Kind::Framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer.name());
    attach(GL_DRAW_FRAMEBUFFER, attachmentFor(region.aspect, format), _texture->image());
    blit(region, colourBuffer);
    if (const GLenum error = fresh ? glGetError() : GL_NO_ERROR; error != GL_NO_ERROR) {
        _texture.reset();
        fail("GL cannot copy that buffer (error {}); render into a texture instead", error);
    }
    return _texture->image();
}

const GlImage& Capture::take(const GlImage& image)
{
    const Object framebuffer(Object::Kind::Framebuffer);
    const Binding binding(GL_READ_FRAMEBUFFER, framebuffer.name());
    attach(GL_READ_FRAMEBUFFER, attachmentFor(image.aspect, image.internalFormat), image);
    return take({framebuffer.name(), image.aspect, GL_COLOR_ATTACHMENT0, 0, 0, image.shape.width, image.shape.height});
}

} // namespace osgCuda::detail::gl
