#include "gl/Glew.h"

#include "gl/Staging.h"

#include "gl/Formats.h"
#include "gl/Framebuffers.h"
#include "gl/Scopes.h"

#include <tuple>

namespace osgCuda::detail::gl {
namespace {

GLint layersOf(const GlImage& image)
{
    const Binding binding(image.target, image.name);
    GLint layers = 1;
    glGetTexLevelParameteriv(levelTarget(image), 0, GL_TEXTURE_DEPTH, &layers);
    return layers;
}

/// Old GL hands out a stencil only from a framebuffer.
void readDepthOrStencil(const GlImage& image)
{
    const bool depth = image.aspect == Aspect::Depth;
    const Framebuffer framebuffer(image);
    glReadPixels(0, 0, image.shape.width, image.shape.height, depth ? GL_DEPTH_COMPONENT : GL_STENCIL_INDEX,
                 depth ? GL_FLOAT : GL_UNSIGNED_BYTE, nullptr);
}

} // namespace

Staging::Staging(const GlImage& image, Route route)
    : _original(image), _texture(image.shape, internalFormatOf(carrierOf(image.shape.format))),
      _standIn(_texture.image()), _shaders(route == Route::Auto && image.shape.isFlat() &&
                                           image.target != GL_TEXTURE_1D && CopyShader::isAvailable())
{
    _standIn.shape = image.shape;
}

bool Staging::fits(const GlImage& image) const
{
    const auto kind = [](const GlImage& i) { return std::tie(i.shape, i.target, i.layer, i.aspect, i.internalFormat); };
    return kind(image) == kind(_original);
}

void Staging::copyIn(const GlImage& image)
{
    if (!_shaders)
        return copyThroughBuffer(image, _standIn);
    if (!_in)
        _in.emplace(image, _standIn);
    _in->run(image, _standIn);
}

void Staging::copyOut(const GlImage& image)
{
    if (!_shaders || !CopyShader::canWrite(image))
        return copyThroughBuffer(_standIn, image);
    if (!_out)
        _out.emplace(_standIn, image);
    _out->run(_standIn, image);
}

void Staging::copyThroughBuffer(const GlImage& from, const GlImage& to)
{
    const bool allLayers = from.target == GL_TEXTURE_2D_ARRAY && from.shape.isFlat() && from.aspect == Aspect::Colour;
    const auto layerBytes = static_cast<GLsizeiptr>(from.shape.bytes());
    const PackedTransfers packed(_buffer.name());
    if (const GLsizeiptr bytes = layerBytes * (allLayers ? layersOf(from) : 1); bytes > _bufferBytes) {
        glBufferData(GL_PIXEL_PACK_BUFFER, bytes, nullptr, GL_STREAM_COPY);
        _bufferBytes = bytes;
    }
    if (from.aspect == Aspect::Colour)
        download(from, nullptr);
    else
        readDepthOrStencil(from);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer.
    upload(to, reinterpret_cast<const void*>(allLayers ? layerBytes * from.layer : 0));
}

} // namespace osgCuda::detail::gl
