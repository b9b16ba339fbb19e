#include "gl/Glew.h"

#include "gl/Framebuffers.h"

#include "base/Errors.h"
#include "gl/Scopes.h"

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

/// With its framebuffer bound for drawing.
GLenum colourBufferOf(const Region& region)
{
    const bool named = region.framebuffer != 0 && region.colourBuffer != GL_NONE;
    const GLenum buffer = named ? region.colourBuffer : static_cast<GLenum>(integer(GL_DRAW_BUFFER0));
    return buffer == GL_BACK                                                        ? GL_BACK_LEFT
           : buffer == GL_FRONT || buffer == GL_LEFT || buffer == GL_FRONT_AND_BACK ? GL_FRONT_LEFT
           : buffer == GL_RIGHT                                                     ? GL_FRONT_RIGHT
                                                                                    : buffer;
}

void describeColour(GLenum buffer, Buffers& buffers)
{
    const auto value = [&](GLenum name) { return attachmentValue(buffer, name); };
    Channels channels =
        channelsOf({value(GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE), value(GL_FRAMEBUFFER_ATTACHMENT_GREEN_SIZE),
                    value(GL_FRAMEBUFFER_ATTACHMENT_BLUE_SIZE), value(GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE)},
                   static_cast<GLenum>(value(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)));
    channels.srgb = value(GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
    if (!channels.bits.empty())
        buffers.colour = visibleFormat(channels);
    if (value(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_TEXTURE)
        buffers.colourTexture = static_cast<GLuint>(value(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
}

void describeDepthStencil(bool window, Buffers& buffers)
{
    const GLenum attachment = window ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    const GLint depth = attachmentValue(attachment, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    const bool floating = attachmentValue(attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    buffers.hasDepth = depth > 0;
    buffers.hasStencil =
        attachmentValue(window ? GL_STENCIL : GL_STENCIL_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    if (buffers.hasStencil)
        buffers.depthStencil = depth == 0 ? GL_STENCIL_INDEX8 : floating ? GL_DEPTH32F_STENCIL8 : GL_DEPTH24_STENCIL8;
    else if (buffers.hasDepth)
        buffers.depthStencil = floating      ? GL_DEPTH_COMPONENT32F
                               : depth == 16 ? GL_DEPTH_COMPONENT16
                               : depth == 24 ? GL_DEPTH_COMPONENT24
                                             : GL_DEPTH_COMPONENT32;
}

GLenum attachmentFor(const GlImage& image)
{
    const GLenum format = image.internalFormat;
    if (format == GL_DEPTH_STENCIL || format == GL_DEPTH24_STENCIL8 || format == GL_DEPTH32F_STENCIL8)
        return GL_DEPTH_STENCIL_ATTACHMENT;
    return image.aspect == Aspect::Colour  ? GL_COLOR_ATTACHMENT0
           : image.aspect == Aspect::Depth ? GL_DEPTH_ATTACHMENT
                                           : GL_STENCIL_ATTACHMENT;
}

} // namespace

void Buffers::require(Aspect aspect) const
{
    if (aspect == Aspect::Colour && !colour)
        refuse({}, "the camera has no such colour buffer");
    if (aspect == Aspect::Depth && !hasDepth)
        refuse({}, "the camera has no depth buffer");
    if (aspect == Aspect::Stencil && !hasStencil)
        refuse(
            {},
            "the camera has no stencil buffer; attach a PACKED_DEPTH_STENCIL_BUFFER, or give the window stencil bits");
}

Buffers describe(const Region& region)
{
    const Binding read(GL_READ_FRAMEBUFFER, region.framebuffer);
    const Binding draw(GL_DRAW_FRAMEBUFFER, region.framebuffer);
    Buffers buffers;
    buffers.samples = integer(GL_SAMPLES);
    if (const GLenum buffer = colourBufferOf(region); buffer != GL_NONE)
        describeColour(buffer, buffers);
    describeDepthStencil(region.framebuffer == 0, buffers);
    return buffers;
}

GLuint boundFramebuffer()
{
    return static_cast<GLuint>(integer(GL_DRAW_FRAMEBUFFER_BINDING));
}

void bindFramebuffer(GLuint name)
{
    glBindFramebuffer(GL_FRAMEBUFFER, name);
}

Framebuffer::Framebuffer(const GlImage& image) : _read(GL_READ_FRAMEBUFFER, name()), _draw(GL_DRAW_FRAMEBUFFER, name())
{
    if (image.target == GL_TEXTURE_2D_ARRAY)
        glFramebufferTextureLayer(GL_FRAMEBUFFER, attachmentFor(image), image.name, 0, image.layer);
    else
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachmentFor(image), levelTarget(image), image.name, 0);
    if (image.aspect != Aspect::Colour) { // Before GL 4.1, it is incomplete while either names what is not attached.
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
}

void copy(const Region& from, const GlImage& to, bool srgb, bool check)
{
    if (check)
        clearError();
    const Switches switches({{GL_SCISSOR_TEST, false}, {GL_RASTERIZER_DISCARD, false}, {GL_FRAMEBUFFER_SRGB, srgb}});
    const Framebuffer target(to);
    bindFramebuffer(from.framebuffer);
    const auto readBuffer = static_cast<GLenum>(integer(GL_READ_BUFFER));
    if (to.aspect == Aspect::Colour)
        glReadBuffer(colourBufferOf(from));
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target.name());
    glBlitFramebuffer(from.x, from.y, from.x + from.width, from.y + from.height, 0, 0, from.width, from.height,
                      to.aspect == Aspect::Colour  ? GL_COLOR_BUFFER_BIT
                      : to.aspect == Aspect::Depth ? GL_DEPTH_BUFFER_BIT
                                                   : GL_STENCIL_BUFFER_BIT,
                      GL_NEAREST);
    glReadBuffer(readBuffer);
    if (const GLenum error = check ? glGetError() : GL_NO_ERROR; error != GL_NO_ERROR)
        fail("GL cannot copy the camera's buffer (error {}); render into a texture instead", error);
}

} // namespace osgCuda::detail::gl
