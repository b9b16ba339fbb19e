#include "scene/SceneTarget.h"

#include "gl/Formats.h"

namespace osgCuda::detail {
namespace {

/// A format that the pipeline's check refuses still has to show the scene.
Format usableFormat(const std::string& name)
{
    try {
        return parseSceneFormat(name, {});
    } catch (const Error&) {
        return {};
    }
}

} // namespace

osg::ref_ptr<osg::Texture2D> makePlainTexture()
{
    osg::ref_ptr<osg::Texture2D> texture = new osg::Texture2D;
    texture->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
    texture->setFilter(osg::Texture::MAG_FILTER, osg::Texture::NEAREST);
    for (const auto axis : {osg::Texture::WRAP_S, osg::Texture::WRAP_T, osg::Texture::WRAP_R})
        texture->setWrap(axis, osg::Texture::CLAMP_TO_EDGE); // A core profile lacks OSG's default.
    return texture;
}

SceneTarget::SceneTarget(int width, int height, const Pipeline::Scene& scene, const BoundImage& display)
    : width(width), height(height), samples(scene.samples), formatName(scene.format),
      format(usableFormat(scene.format)), colour(makePlainTexture()), depthStencil(makePlainTexture())
{
    colour->setTextureSize(width, height);
    colour->setInternalFormat(static_cast<GLint>(gl::internalFormatOf(format)));
    colour->setSourceFormat(pixelFormatOf(format));
    colour->setSourceType(dataTypeOf(format.element));
    depthStencil->setTextureSize(width, height);
    depthStencil->setInternalFormat(GL_DEPTH24_STENCIL8);
    depthStencil->setSourceFormat(GL_DEPTH_STENCIL);
    depthStencil->setSourceType(GL_UNSIGNED_INT_24_8);

    const auto source = [&](osg::Texture* texture, Aspect aspect) {
        BoundImage made;
        made.texture = texture;
        made.aspect = aspect;
        made.camera = log;
        return made;
    };
    images = std::make_shared<BoundImages>(BoundImages{{"scene", source(colour, Aspect::Colour)},
                                                       {"depth", source(depthStencil, Aspect::Depth)},
                                                       {"stencil", source(depthStencil, Aspect::Stencil)},
                                                       {displayBinding, display}});
}

bool SceneTarget::fits(int otherWidth, int otherHeight, const Pipeline::Scene& scene) const
{
    return width == otherWidth && height == otherHeight && samples == scene.samples && formatName == scene.format;
}

} // namespace osgCuda::detail
