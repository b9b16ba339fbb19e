#pragma once

#include "binding/CameraLog.h"
#include "binding/InferredShape.h"
#include "gl/Formats.h"
#include "model/GlImage.h"

#include <osg/Camera>
#include <osg/Texture2D>

#include <map>
#include <memory>

namespace osgCuda::detail {

inline bool hasSubload(const osg::Texture& texture)
{
    const auto* plain = dynamic_cast<const osg::Texture2D*>(&texture);
    return plain != nullptr && plain->getSubloadCallback() != nullptr;
}

/// Where GL has an image: a texture, or a buffer of a camera.
struct BoundImage
{
    osg::ref_ptr<osg::Texture> texture;
    int layer = 0; ///< Below 0 for all.
    Aspect aspect = Aspect::Colour;
    std::shared_ptr<InferredShape> inferred = std::make_shared<InferredShape>();
    std::optional<osg::Camera::BufferComponent> buffer;
    std::shared_ptr<const CameraLog> camera;

    ImageKind kind() const { return texture ? gl::kindOf(texture->getTextureTarget(), layer) : ImageKind::Flat; }

    /// Whether the draw reads pixels that the update traversal may change.
    bool hasHostPixels() const
    {
        const auto index = static_cast<unsigned>(std::max(layer, 0));
        return texture.valid() &&
               (hasSubload(*texture) || (index < texture->getNumImages() && texture->getImage(index) != nullptr));
    }

    bool sameImage(const BoundImage& o) const
    {
        return texture == o.texture && layer == o.layer && aspect == o.aspect && buffer == o.buffer &&
               (!buffer || camera == o.camera);
    }
};

/// Of a texture, as the application has set it or given its images.
inline Shape sizeOf(const BoundImage& source)
{
    const osg::Texture& texture = *source.texture;
    const osg::Image* image = texture.getNumImages() > 0 ? texture.getImage(0) : nullptr;
    Shape size{image != nullptr ? image->s() : texture.getTextureWidth(),
               image != nullptr ? image->t() : texture.getTextureHeight(),
               {},
               1,
               source.kind()};
    if (size.kind == ImageKind::Cube)
        size.depth = 6;
    else if (!size.isFlat() || texture.getTextureTarget() == GL_TEXTURE_2D_ARRAY)
        size.depth = std::max(texture.getTextureDepth(),
                              image != nullptr ? image->r() * static_cast<int>(texture.getNumImages()) : 1);
    return size;
}

using BoundImages = std::map<std::string, BoundImage>;

/// The name, among a view's images, of the texture that a PostProcessNode shows.
inline const std::string displayBinding = "the display";

} // namespace osgCuda::detail
