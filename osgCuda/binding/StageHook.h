#pragma once

#include <osgUtil/RenderStage>

#include <optional>

namespace osgCuda::detail {

/// Stays on a render stage, before the application's own callback, and sees the moment when the stage has drawn its
/// bins: its framebuffer is still bound, and OSG has not yet resolved or read it.
class StageHook final : public osgUtil::RenderBin::DrawCallback
{
public:
    /// A post-render stage that is told of that moment too.
    struct Follower : osgUtil::RenderStage
    {
        virtual void afterBins(osgUtil::RenderStage& stage, GLuint framebuffer, osg::RenderInfo& info,
                               osgUtil::RenderLeaf*& previous) = 0;
    };

    /// From the cull that fills the stage.
    static void install(osgUtil::RenderStage& stage);
    /// What it last drew into, which may be a toolkit's that OSG knows nothing of. None if it has no hook.
    static std::optional<GLuint> framebufferOf(const osgUtil::RenderStage& stage);

    void drawImplementation(osgUtil::RenderBin* bin, osg::RenderInfo& info, osgUtil::RenderLeaf*& previous) override;

private:
    osg::ref_ptr<osgUtil::RenderBin::DrawCallback> _inner;
    GLuint _framebuffer = 0; ///< For the draw thread.
};

} // namespace osgCuda::detail
