#include "scene/SensorTarget.h"

#include "scene/SceneTarget.h"

namespace osgCuda::detail {

SensorTarget::SensorTarget(Spec wanted) : spec(std::move(wanted))
{
    const auto inFormat = [&](Format format, ImageKind kind = ImageKind::Flat) {
        return makeColourTexture({{spec.shape.width, spec.shape.height, format, 1, kind}});
    };
    for (const CameraOutputInfo& info : cameraOutputs)
        textures[info.output] =
            inFormat(info.format != nullptr ? parseFormat(info.format, {}) : spec.shape.format, spec.shape.kind);
    const SceneTarget::Spec depth{{spec.shape.width, spec.shape.height, {}}, GL_DEPTH32F_STENCIL8};
    textures[CameraOutput::Depth] = textures[CameraOutput::Stencil] = makeDepthTexture(depth);
    surfaceDepth = makeDepthTexture(depth);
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
        image.layer = spec.shape.isFlat() ? 0 : -1;
    }
}

} // namespace osgCuda::detail
