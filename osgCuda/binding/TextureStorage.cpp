#include "binding/TextureStorage.h"

#include "base/Errors.h"
#include "binding/BoundImage.h"

#include <osg/Texture2D>
#include <osg/Texture2DArray>
#include <osg/Texture3D>
#include <osg/TextureCubeMap>

namespace osgCuda::detail {

namespace {

template <class Kind> void reserveIn(osg::Texture& any, unsigned& given)
{
    auto* texture = dynamic_cast<Kind*>(&any);
    const unsigned levels = texture != nullptr ? texture->getNumMipmapLevels() : 0;
    if (texture == nullptr || texture->getTextureWidth() == 0 || (levels > 1 ? levels != given : !wantsMipmaps(any)))
        return;
    given = static_cast<unsigned>(
        osg::Image::computeNumberOfMipmapLevels(texture->getTextureWidth(), texture->getTextureHeight()));
    if (given != levels)
        texture->setNumMipmapLevels(given);
}

} // namespace

bool wantsMipmaps(const osg::Texture& texture)
{
    const osg::Texture::FilterMode filter = texture.getFilter(osg::Texture::MIN_FILTER);
    return filter != osg::Texture::LINEAR && filter != osg::Texture::NEAREST;
}

void reserveMipmaps(osg::Texture& texture, unsigned& given)
{
    if ((given == 0 && !wantsMipmaps(texture)) || hasImage(texture))
        return;
    reserveIn<osg::Texture2D>(texture, given);
    reserveIn<osg::Texture3D>(texture, given);
    reserveIn<osg::Texture2DArray>(texture, given);
    reserveIn<osg::TextureCubeMap>(texture, given);
}

void applyUnscaled(osg::Texture& texture, osg::State& state)
{
    texture.apply(state);

    // Drawn before it was bound, an image was scaled to a power of two, and its floats were clamped on the way.
    const auto isScaled = [&] {
        const osg::Texture::TextureObject* object = texture.getTextureObject(state.getContextID());
        if (!hasImage(texture) || hasSubload(texture) || object == nullptr || texture.getImage(0) == nullptr)
            return false;
        const osg::Image& image = *texture.getImage(0);
        const GLenum target = texture.getTextureTarget();
        // With the other kinds, OSG scales the image itself, so nothing is left to upload again.
        return (target == GL_TEXTURE_2D || (target == GL_TEXTURE_CUBE_MAP && image.s() == image.t())) &&
               (object->_profile._width != image.s() || object->_profile._height != image.t());
    };
    if (!isScaled())
        return;
    texture.osg::Texture::releaseGLObjects(&state);
    texture.apply(state);
    if (isScaled())
        refuse({}, "its image is {}x{}, which GL holds only scaled down; give it as the data of a pipeline's image",
               texture.getImage(0)->s(), texture.getImage(0)->t());
}

} // namespace osgCuda::detail
