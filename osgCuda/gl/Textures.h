#pragma once

#include "gl/Gl.h"

namespace osgCuda::detail::gl {

/// A texture of the library's own, with one level.
class Texture
{
public:
    /// Throws Error if GL cannot make it.
    Texture(const Shape& size, GLenum internalFormat, Aspect aspect = Aspect::Colour);

    const GlImage& image() const { return _image; }

private:
    Object _object{Object::Kind::Texture};
    GlImage _image;
};

/// Of the width and height of a texture.
int largestSide(ImageKind kind);

/// Gives storage to the texture that is bound to `target`, whatever kind of format it is.
void allocate(GLenum target, const Shape& size, GLenum internalFormat);
void allocateMultisampled(int width, int height, GLenum internalFormat, int samples);

// Whole images, as `image.stored`, inside a PackedTransfers. With a pixel buffer, `pixels` is an offset into it.
// download() reads all layers of an array texture.
void download(const GlImage& image, void* pixels);
void upload(const GlImage& image, const void* pixels);

/// Rebuilds the smaller levels, making them first if the texture's storage can grow.
void generateMipmaps(const GlImage& image);

bool hasMipmaps(const GlImage& image);

/// As many as a texture of the format, and one of depth, can have. 0 in place of 1.
int nearestSamples(int wanted, Format format);

} // namespace osgCuda::detail::gl
