#include "gl/Glew.h"

#include "gl/Textures.h"

#include "base/Errors.h"
#include "gl/Formats.h"
#include "model/HostImage.h"

#include <algorithm>

namespace osgCuda::detail::gl {
namespace {

/// GL moves a cube map face by face. `move` gets the target and the place of each part.
template <class Move> void forEachPart(const GlImage& image, const void* pixels, const Move& move)
{
    const GLenum parts = image.shape.kind == ImageKind::Cube ? 6 : 1;
    for (GLenum i = 0; i < parts; ++i) {
        const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(pixels) + image.shape.bytes() / parts * i;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be an offset.
        move(levelTarget(image) + i, reinterpret_cast<void*>(place));
    }
}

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

Texture::Texture(const Shape& size, GLenum internalFormat, Aspect aspect)
{
    constexpr std::array<GLenum, 4> targets{GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP};
    const GLenum target = targets.at(static_cast<std::size_t>(size.kind));
    _image.name = _object.name();
    _image.target = target;
    _image.layer = size.isFlat() ? 0 : -1;
    _image.aspect = aspect;
    _image.storage = {this, false};
    const Binding binding(target, _image.name);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, 0);
    allocate(target, size, internalFormat);
    _image = describe(_image);
    if (_image.shape.empty())
        fail("GL cannot allocate a texture of {}", sizeName(size));
}

int largestSide(ImageKind kind)
{
    return integer(kind == ImageKind::Volume ? GL_MAX_3D_TEXTURE_SIZE
                   : kind == ImageKind::Cube ? GL_MAX_CUBE_MAP_TEXTURE_SIZE
                                             : GL_MAX_TEXTURE_SIZE);
}

void allocate(GLenum target, const Shape& size, GLenum internalFormat)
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
    const auto stored = static_cast<GLint>(internalFormat);
    if (target == GL_TEXTURE_1D)
        return glTexImage1D(target, 0, stored, size.width, 0, format, type, nullptr);
    if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY)
        return glTexImage3D(target, 0, stored, size.width, size.height, size.depth, 0, format, type, nullptr);
    const bool isCube = target == GL_TEXTURE_CUBE_MAP;
    for (GLenum face = 0; face < (isCube ? 6U : 1U); ++face)
        glTexImage2D(isCube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, 0, stored, size.width, size.height, 0,
                     format, type, nullptr);
}

void allocateMultisampled(int width, int height, GLenum internalFormat, int samples)
{
    glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, samples, internalFormat, width, height, GL_TRUE);
}

void download(const GlImage& image, void* pixels)
{
    const Binding binding(image.target, image.name);
    forEachPart(image, pixels, [&](GLenum target, void* to) {
        glGetTexImage(target, 0, transferFormat(image.stored, true), dataTypeOf(image.stored.element), to);
    });
}

void upload(const GlImage& image, const void* pixels)
{
    const Binding binding(image.target, image.name);
    const GLenum format = transferFormat(image.stored, false);
    const GLenum type = dataTypeOf(image.stored.element);
    const Shape& size = image.shape;
    if (image.target == GL_TEXTURE_1D)
        glTexSubImage1D(image.target, 0, 0, size.width, format, type, pixels);
    else if (image.target == GL_TEXTURE_2D_ARRAY || image.target == GL_TEXTURE_3D)
        glTexSubImage3D(image.target, 0, 0, 0, std::max(image.layer, 0), size.width, size.height, size.depth, format,
                        type, pixels);
    else
        forEachPart(image, pixels, [&](GLenum target, const void* from) {
            glTexSubImage2D(target, 0, 0, 0, size.width, size.height, format, type, from);
        });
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
