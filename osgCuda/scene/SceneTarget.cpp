#include "scene/SceneTarget.h"

#include "base/Errors.h"
#include "gl/Textures.h"

#include <osg/Texture2D>
#include <osg/Texture2DMultisample>
#include <osg/TextureCubeMap>

namespace osgCuda::detail {

namespace {

/// A texture that is read pixel by pixel, with no size or format yet.
template <class Kind = osg::Texture2D> osg::ref_ptr<Kind> makePlainTexture()
{
    osg::ref_ptr<Kind> texture = new Kind;
    texture->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
    texture->setFilter(osg::Texture::MAG_FILTER, osg::Texture::NEAREST);
    for (const auto axis : {osg::Texture::WRAP_S, osg::Texture::WRAP_T, osg::Texture::WRAP_R})
        texture->setWrap(axis, osg::Texture::CLAMP_TO_EDGE); // A core profile lacks OSG's default.
    return texture;
}

/// OSG 3.6.5 allocates its own with the wrong GL function.
struct Multisampled : osg::Texture2DMultisample
{
    using Texture2DMultisample::Texture2DMultisample;

    void apply(osg::State& state) const override
    {
        if (getTextureObject(state.getContextID()) != nullptr)
            return Texture2DMultisample::apply(state);
        generateAndAssignTextureObject(state.getContextID(), getTextureTarget())->bind();
        gl::allocateMultisampled(_textureWidth, _textureHeight, static_cast<GLenum>(_internalFormat), _numSamples);
    }
};

osg::ref_ptr<osg::Texture> makeTexture(const SceneTarget::Spec& spec, GLenum internalFormat, GLenum format, GLenum type)
{
    const auto shaped = [&](const auto& texture) -> osg::ref_ptr<osg::Texture> {
        texture->setTextureSize(spec.shape.width, spec.shape.height);
        texture->setInternalFormat(static_cast<GLint>(internalFormat));
        texture->setSourceFormat(format);
        texture->setSourceType(type);
        return texture;
    };
    if (spec.shape.kind == ImageKind::Cube)
        return shaped(makePlainTexture<osg::TextureCubeMap>());
    if (spec.samples == 0)
        return shaped(makePlainTexture());
    const osg::ref_ptr<osg::Texture> texture = shaped(osg::ref_ptr(new Multisampled(spec.samples, GL_TRUE)));
    texture->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST); // Or OSG makes mipmaps as it attaches it.
    return texture;
}

} // namespace

osg::ref_ptr<osg::Texture> makeColourTexture(const SceneTarget::Spec& spec)
{
    const Format format = spec.shape.format;
    return makeTexture(spec, gl::internalFormatOf(format), pixelFormatOf(format), dataTypeOf(format.element));
}

osg::ref_ptr<osg::Texture> makeDepthTexture(const SceneTarget::Spec& spec)
{
    return spec.depthStencil == GL_DEPTH24_STENCIL8 || spec.depthStencil == GL_DEPTH32F_STENCIL8
               ? makeTexture(spec, spec.depthStencil, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8)
               : makeTexture(spec, spec.depthStencil, GL_DEPTH_COMPONENT, GL_FLOAT);
}

SceneTarget::SceneTarget()
{
    _display.texture = makePlainTexture();
}

bool SceneTarget::fit(const Spec& wanted)
{
    if (std::exchange(_spec, wanted) == wanted && images)
        return false;
    const auto colour = makeColourTexture(_spec);
    _resolved = makeColourTexture({_spec.shape});
    const auto depth = makeDepthTexture(_spec);
    const auto source = [&](osg::Texture* texture, Aspect aspect) {
        BoundImage made;
        made.texture = texture;
        made.aspect = aspect;
        made.camera = log;
        return made;
    };
    images = std::make_shared<BoundImages>(BoundImages{{"scene", source(colour, Aspect::Colour)},
                                                       {"depth", source(depth, Aspect::Depth)},
                                                       {"stencil", source(depth, Aspect::Stencil)},
                                                       {displayBinding, _display}});
    return true;
}

void SceneTarget::expect(int width, int height, std::optional<Format> format)
{
    fit({{width, height, format.value_or(_spec.shape.format)},
         images ? _spec.depthStencil : GL_DEPTH24_STENCIL8,
         _spec.samples});
}

osg::Texture* SceneTarget::resolve(osg::State& state) const
{
    const auto imageOf = [&](const osg::Texture& texture) {
        GlImage image;
        image.target = texture.getTextureTarget();
        const gl::Binding restore(image.target, 0);
        texture.apply(state);
        image.name = texture.getTextureObject(state.getContextID())->id();
        return image;
    };
    const gl::Framebuffer samples(imageOf(*colour()));
    gl::copy({samples.name(), GL_NONE, 0, 0, _spec.shape.width, _spec.shape.height}, imageOf(*_resolved),
             _spec.shape.format.element == Element::Srgb8, false);
    return _resolved;
}

std::optional<Format> chosenFormat(const Pipeline::Scene& scene)
{
    std::optional<Format> format;
    // One that the pipeline's check refuses still has to show the scene.
    if (scene.fixedFormat || scene.format != Pipeline::Scene().format)
        errorOf([&] { format = parseSceneFormat(scene.format, {}); });
    return format;
}

} // namespace osgCuda::detail
