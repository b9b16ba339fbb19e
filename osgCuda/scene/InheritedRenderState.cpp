#include "scene/InheritedRenderState.h"

#include "binding/Inherited.h"
#include "gl/Gl.h"

#include <osg/Stencil>

#include <optional>

namespace osgCuda::detail {
namespace {

bool stencilOnlyReads(const osgUtil::StateGraph* graph)
{
    const auto* stencil = inheritedAttribute<osg::Stencil>(graph, osg::StateAttribute::STENCIL);
    return stencil != nullptr && stencil->getStencilFailOperation() == osg::Stencil::KEEP &&
           stencil->getStencilPassAndDepthFailOperation() == osg::Stencil::KEEP &&
           stencil->getStencilPassAndDepthPassOperation() == osg::Stencil::KEEP;
}

} // namespace

InheritedRenderState::InheritedRenderState(osgUtil::CullVisitor& visitor)
    : clearsDepth((visitor.getCurrentRenderStage()->getClearMask() & GL_DEPTH_BUFFER_BIT) != 0),
      reversedDepth(visitor.getCurrentRenderStage()->getClearDepth() == 0),
      depthTestOff(!inheritedMode(visitor.getCurrentStateGraph(), GL_DEPTH_TEST).value_or(true)),
      masked(inheritedMode(visitor.getCurrentStateGraph(), GL_STENCIL_TEST).value_or(false) &&
             stencilOnlyReads(visitor.getCurrentStateGraph())),
      _srgb(inheritedMode(visitor.getCurrentStateGraph(), GL_FRAMEBUFFER_SRGB))
{
}

bool InheritedRenderState::encodesSrgb() const
{
    return _srgb ? *_srgb : gl::isEnabled(GL_FRAMEBUFFER_SRGB);
}

} // namespace osgCuda::detail
