#include "binding/InferredShape.h"

#include "base/Errors.h"
#include "gl/Formats.h"
#include "model/HostImage.h"

#include <osg/TextureRectangle>

#include <algorithm>

namespace osgCuda::detail {

bool setSize(osg::Texture& texture, int width, int height)
{
    if (auto* plain = dynamic_cast<osg::Texture2D*>(&texture))
        plain->setTextureSize(width, height);
    else if (auto* rectangle = dynamic_cast<osg::TextureRectangle*>(&texture))
        rectangle->setTextureSize(width, height);
    else
        return false;
    return true;
}

bool hasImage(const osg::Texture& texture)
{
    return texture.getNumImages() > 0 && texture.getImage(0) != nullptr && texture.getImage(0)->data() != nullptr;
}

bool InferredShape::lacksSize(const osg::Texture& texture) const
{
    const std::pair size(texture.getTextureWidth(), texture.getTextureHeight());
    return !hasImage(texture) && (size.first == 0 || size.second == 0 || size == std::pair(width, height));
}

bool InferredShape::lacksFormat(const osg::Texture& texture) const
{
    return !hasImage(texture) && (texture.getInternalFormat() == 0 || texture.getInternalFormat() == internalFormat);
}

void InferredShape::give(osg::Texture& texture, const Shape& shape)
{
    const auto format = static_cast<GLint>(gl::internalFormatOf(shape.format));
    if (format == 0 && lacksFormat(texture))
        refuse({}, "GL has no textures of {}", formatName(shape.format));
    if (lacksSize(texture) &&
        (texture.getTextureWidth() != shape.width || texture.getTextureHeight() != shape.height)) {
        if (!setSize(texture, shape.width, shape.height))
            refuse({}, "it has no size; give an osg::{} one with setTextureSize", texture.className());
        width = shape.width;
        height = shape.height;
    }
    if (!lacksFormat(texture) || format == texture.getInternalFormat())
        return;
    texture.setInternalFormat(internalFormat = format);
    texture.setSourceFormat(pixelFormatOf(shape.format));
    texture.setSourceType(dataTypeOf(shape.format.element));
    if (isInteger(shape.format.element)) { // Any other filter would make it read as black.
        texture.setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
        texture.setFilter(osg::Texture::MAG_FILTER, osg::Texture::NEAREST);
    }
}

void InferredShape::setAside(osg::Texture& texture, unsigned contextID)
{
    TextureObject* object = texture.getTextureObject(contextID);
    if (object == nullptr)
        return;
    osg::Texture& owner = *_owners.emplace_back(contextID, new osg::Texture2D).second;
    owner.setTextureObject(contextID, object);
    object->setTexture(&owner);
    texture.setTextureObject(contextID, nullptr);
}

void InferredShape::reshape(osg::Texture& texture, unsigned contextID, const Shape& shape)
{
    give(texture, shape);
    setAside(texture, contextID);
}

void InferredShape::restore(osg::Texture& texture, unsigned contextID, const TextureObject& object, const Shape& shape)
{
    const auto found = std::find_if(_owners.begin(), _owners.end(), [&](const auto& owner) {
        return owner.first == contextID && owner.second->getTextureObject(contextID) == &object;
    });
    const bool sizeFits =
        lacksSize(texture) || (texture.getTextureWidth() == shape.width && texture.getTextureHeight() == shape.height);
    const bool formatFits =
        lacksFormat(texture) || texture.getInternalFormat() == static_cast<GLint>(object._profile._internalFormat);
    if (found == _owners.end() || hasImage(texture) || !sizeFits || !formatFits)
        return;
    const osg::ref_ptr<osg::Texture2D> owner = found->second;
    reshape(texture, contextID, shape);
    texture.setTextureObject(contextID, owner->getTextureObject(contextID));
    texture.getTextureObject(contextID)->setTexture(&texture);
    texture.getTextureParameterDirty(contextID) = 1; // The application may have changed a filter meanwhile.
    owner->setTextureObject(contextID, nullptr);
}

void InferredShape::prune(unsigned contextID)
{
    const auto spent = [&](const auto& owner) {
        const TextureObject* object = owner.first == contextID ? owner.second->getTextureObject(contextID) : nullptr;
        return owner.first == contextID && (object == nullptr || object->referenceCount() == 1);
    };
    _owners.erase(std::remove_if(_owners.begin(), _owners.end(), spent), _owners.end());
}

} // namespace osgCuda::detail
