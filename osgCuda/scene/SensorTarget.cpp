#include "scene/SensorTarget.h"

#include "scene/SceneTarget.h"

namespace osgCuda::detail {

SensorTarget::SensorTarget(Spec wanted) : spec(std::move(wanted))
{
    const auto inFormat = [&](Format format) {
        return makeColourTexture({{spec.shape.width, spec.shape.height, format}});
    };
    for (const CameraOutputInfo& info : cameraOutputs)
        textures[info.output] = inFormat(info.format != nullptr ? parseFormat(info.format, {}) : spec.shape.format);
    textures[CameraOutput::Depth] = textures[CameraOutput::Stencil] =
        makeDepthTexture({spec.shape, GL_DEPTH32F_STENCIL8});
    surfaceDepth = makeDepthTexture({spec.shape, GL_DEPTH32F_STENCIL8});
    labels = inFormat({Element::Float, Layout::R});
    eyeNormals = inFormat({Element::Float, Layout::RGBA});
}

void SensorTarget::addTo(BoundImages& images) const
{
    for (const auto& [output, name] : spec.images) {
        BoundImage& image = images[name];
        image.texture = textures.at(output);
        image.aspect = output == CameraOutput::Depth     ? Aspect::Depth
                       : output == CameraOutput::Stencil ? Aspect::Stencil
                                                         : Aspect::Colour;
        image.camera = log;
    }
}

} // namespace osgCuda::detail
