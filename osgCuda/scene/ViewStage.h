#pragma once

#include "binding/StageHook.h"
#include "runtime/ContextState.h"
#include "scene/Display.h"

namespace osgCuda::detail {

/// Runs a PostProcessNode on all that its camera has drawn, and puts the result in its place. It adds no leaf and no
/// camera to the cull, so the scene is drawn as without it. One for each cull visitor, as a KernelCamera is.
class ViewStage final : public StageHook::Follower
{
public:
    explicit ViewStage(std::shared_ptr<SceneTarget> target);

    /// Whether the visitor's current camera makes a picture that no later camera goes on with.
    static bool finishesPicture(osgUtil::CullVisitor& visitor);
    /// Whether the visitor has met this already, in the traversal of its current camera.
    bool isStaged(osgUtil::CullVisitor& visitor) const;
    void cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const Pipeline::Scene& scene);

    void afterBins(osgUtil::RenderStage& stage, GLuint framebuffer, osg::RenderInfo& info,
                   osgUtil::RenderLeaf*& previous) override;
    void draw(osg::RenderInfo& info, osgUtil::RenderLeaf*& previous) override;

private:
    void fitTarget();
    void capture(osg::State& state, const char* name, Aspect aspect);
    void process(osg::RenderInfo& info, osgUtil::RenderLeaf*& previous);

    std::shared_ptr<SceneTarget> _target;
    osg::ref_ptr<Display> _display;
    std::vector<Job> _jobs; ///< One, from afterBins() until it has run.

    // From cull.
    Snapshot _snapshot;
    std::optional<InheritedRenderState> _around;
    std::optional<Format> _format;

    // From afterBins().
    osgUtil::RenderStage* _view = nullptr;
    gl::Region _region;
    gl::Buffers _buffers;
    bool _srgb = false;
    bool _proven = false; ///< GL has copied into these textures.
};

} // namespace osgCuda::detail
