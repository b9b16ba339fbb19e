#include "gl/Glew.h"

#include "gl/Textures.h"

#include "base/Errors.h"
#include "gl/Formats.h"
#include "model/HostImage.h"

#include <algorithm>

namespace osgCuda::detail::gl {
namespace {

GLenum transferFormat(Format format, bool reading)
{
    // GL reads luminance and intensity as red, and RGB is stored with a fourth channel.
    if (format.layout == Layout::Intensity || (format.layout == Layout::Luminance && reading))
        format.layout = Layout::R;
    if (format.layout == Layout::RGB)
        format.layout = Layout::RGBA;
    return pixelFormatOf(format);
}

} // namespace

Texture::Texture(int width, int height, GLenum internalFormat, Aspect aspect)
{
    _image.name = _object.name();
    _image.target = GL_TEXTURE_2D;
    _image.aspect = aspect;
    _image.storage = {this, false};
    const Binding binding(GL_TEXTURE_2D, _image.name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    allocate(GL_TEXTURE_2D, width, height, internalFormat);
    _image = describe(_image);
    if (_image.shape.empty())
        fail("GL cannot allocate a texture of {}x{}", width, height);
}

void allocate(GLenum target, int width, int height, GLenum internalFormat)
{
    // Even with no data, the transfer's format must be of the texture's kind. GL has no query for that before 4.3.
    GLenum format = GL_RGBA;
    GLenum type = GL_UNSIGNED_BYTE;
    switch (internalFormat) {
    case GL_DEPTH_STENCIL:
    case GL_DEPTH24_STENCIL8:
    case GL_DEPTH32F_STENCIL8:
        format = GL_DEPTH_STENCIL;
        type = GL_UNSIGNED_INT_24_8;
        break;
    case GL_DEPTH_COMPONENT:
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24:
    case GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F: format = GL_DEPTH_COMPONENT; break;
    case GL_STENCIL_INDEX8: format = GL_STENCIL_INDEX; break;
    default:
        if ((internalFormat >= GL_R8I && internalFormat <= GL_RG32UI) || internalFormat == GL_RGB10_A2UI ||
            (internalFormat >= GL_RGBA32UI && internalFormat <= GL_LUMINANCE_ALPHA8I_EXT))
            format = GL_RGBA_INTEGER;
    }
    const Binding noBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glTexImage2D(target, 0, static_cast<GLint>(internalFormat), width, height, 0, format, type, nullptr);
}

void allocateMultisampled(int width, int height, GLenum internalFormat, int samples)
{
    glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, samples, internalFormat, width, height, GL_TRUE);
}

void download(const GlImage& image, void* pixels)
{
    const Binding binding(image.target, image.name);
    glGetTexImage(levelTarget(image), 0, transferFormat(image.stored, true), dataTypeOf(image.stored.element), pixels);
}

void upload(const GlImage& image, const void* pixels)
{
    const Binding binding(image.target, image.name);
    const GLenum format = transferFormat(image.stored, false);
    const GLenum type = dataTypeOf(image.stored.element);
    if (image.target == GL_TEXTURE_2D_ARRAY)
        glTexSubImage3D(image.target, 0, 0, 0, image.layer, image.shape.width, image.shape.height, 1, format, type,
                        pixels);
    else
        glTexSubImage2D(levelTarget(image), 0, 0, 0, image.shape.width, image.shape.height, format, type, pixels);
}

void generateMipmaps(const GlImage& image)
{
    const Binding binding(image.target, image.name);
    glGenerateMipmap(image.target);
}

int nearestSamples(int wanted, Format format)
{
    const GLenum limit = isInteger(format.element) ? GL_MAX_INTEGER_SAMPLES : GL_MAX_COLOR_TEXTURE_SAMPLES;
    int samples = 1; // A driver rounds up to what it has, and a shader must know the count.
    while (samples < wanted)
        samples *= 2;
    samples = std::min({samples, integer(limit), integer(GL_MAX_DEPTH_TEXTURE_SAMPLES)});
    return samples > 1 ? samples : 0;
}

bool hasMipmaps(const GlImage& image)
{
    const Binding binding(image.target, image.name);
    GLint width = 0;
    glGetTexLevelParameteriv(levelTarget(image), 1, GL_TEXTURE_WIDTH, &width);
    return width > 0;
}

} // namespace osgCuda::detail::gl
