#pragma once

#include "gl/Framebuffers.h"
#include "runtime/Snapshot.h"

#include <osg/Texture>

namespace osgCuda::detail {

/// The textures that hold a PostProcessNode's scene, for one view. Only the draw can see what that view's framebuffer
/// is like, so all but `log` is for its thread.
class SceneTarget : public ViewImages
{
public:
    struct Spec
    {
        Shape shape;
        GLenum depthStencil = 0;
        int samples = 0; ///< 0, or 2 and more.

        bool operator==(const Spec& o) const
        {
            return shape == o.shape && depthStencil == o.depthStencil && samples == o.samples;
        }
    };

    SceneTarget();

    /// Makes new textures, unless they are so already. Returns whether it did.
    bool fit(const Spec& wanted);
    /// For passes that run before the view's framebuffer can be asked: fits all that can be known without it.
    void expect(int width, int height, std::optional<Format> format);

    const Spec& spec() const { return _spec; }
    osg::Texture* colour() const { return images->at("scene").texture; }
    osg::Texture* depthStencil() const { return images->at("depth").texture; }
    /// What the kernels write for showing. It outlasts the others.
    osg::Texture* display() const { return _display.texture; }
    /// The colours with their samples resolved.
    osg::Texture* resolve(osg::State& state) const;

    const std::shared_ptr<CameraLog> log = std::make_shared<CameraLog>();

private:
    Spec _spec;
    BoundImage _display;
    osg::ref_ptr<osg::Texture> _resolved; ///< It takes no storage until resolve().
};

// To render into, and to read pixel by pixel. They take no storage until then.
osg::ref_ptr<osg::Texture> makeColourTexture(const SceneTarget::Spec& spec);
osg::ref_ptr<osg::Texture> makeDepthTexture(const SceneTarget::Spec& spec);

/// The format that a pipeline asks for; none if that is left to the view.
std::optional<Format> chosenFormat(const Pipeline::Scene& scene);

} // namespace osgCuda::detail
