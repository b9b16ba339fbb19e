#pragma once

#include "gl/Gl.h"

#include <vector>

namespace osgCuda::detail::gl {

/// The sized internal format that holds `format`, or 0 if GL has none.
GLenum internalFormatOf(Format format);

/// The reverse, which asks GL nothing. None for an unsized, packed or depth format.
std::optional<Format> formatOf(GLenum internalFormat);

/// The same bytes, in a format that CUDA documents and that a shader can store.
Format carrierOf(Format format);

/// The same bytes as the widest unsigned integers, in which a shader moves them unchanged.
Format rawFormatOf(Format format);

/// The letter that GLSL puts before "sampler" or "vec4" for the format.
const char* typePrefix(Format format);

/// What GL reports of a colour texture or attachment: the bits of each channel, and their type.
struct Channels
{
    Layout layout = Layout::RGBA;
    std::vector<GLint> bits;
    GLenum type = GL_UNSIGNED_NORMALIZED;
    bool srgb = false;
};

/// From the sizes of red, green, blue and alpha.
Channels channelsOf(const std::array<GLint, 4>& bits, GLenum type);

/// The format with just those bits; none for a packed one.
std::optional<Format> exactFormat(const Channels& channels);

/// The format in which kernels see them. A packed one is widened, so that no value is lost.
Format visibleFormat(const Channels& channels);

/// Of a texture that is bound with that layer. It asks GL nothing.
ImageKind kindOf(GLenum target, int layer);

/// Asks GL what a texture really is, since OSG and drivers both substitute formats. Takes `name`, `target`, `layer` and
/// `aspect`, where Colour means the depth of a depth texture. The shape is empty if the texture has no storage.
/// Throws Error if the layer or the stencil is not there.
GlImage describe(GlImage image);

} // namespace osgCuda::detail::gl
