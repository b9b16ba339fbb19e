#include "binding/StageHook.h"

#include "gl/Framebuffers.h"

namespace osgCuda::detail {

void StageHook::install(osgUtil::RenderStage& stage)
{
    if (dynamic_cast<StageHook*>(stage.getDrawCallback()) != nullptr)
        return;
    const osg::ref_ptr<StageHook> hook = new StageHook;
    hook->_inner = stage.getDrawCallback();
    stage.setDrawCallback(hook);
}

std::optional<GLuint> StageHook::framebufferOf(const osgUtil::RenderStage& stage)
{
    const auto* hook = dynamic_cast<const StageHook*>(stage.getDrawCallback());
    return hook != nullptr ? std::optional(hook->_framebuffer) : std::nullopt;
}

void StageHook::drawImplementation(osgUtil::RenderBin* bin, osg::RenderInfo& info, osgUtil::RenderLeaf*& previous)
{
    if (_inner)
        _inner->drawImplementation(bin, info, previous);
    else
        bin->drawImplementation(info, previous);
    _framebuffer = gl::boundFramebuffer();
    auto& stage = static_cast<osgUtil::RenderStage&>(*bin);
    for (const auto& later : stage.getPostRenderList())
        if (auto* follower = dynamic_cast<Follower*>(later.second.get()))
            follower->afterBins(stage, _framebuffer, info, previous);
}

} // namespace osgCuda::detail
