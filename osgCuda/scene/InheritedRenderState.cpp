#include "scene/InheritedRenderState.h"

#include <osg/Stencil>

#include <optional>

namespace osgCuda::detail {
namespace {

/// Whether the mode is on, if any StateSet sets it.
std::optional<bool> inheritedMode(const osgUtil::StateGraph* graph, GLenum mode)
{
    using Flags = osg::StateAttribute;
    std::optional<Flags::GLModeValue> found;
    for (; graph != nullptr; graph = graph->_parent) {
        if (graph->getStateSet() == nullptr)
            continue;
        const Flags::GLModeValue value = graph->getStateSet()->getMode(mode);
        if (value != Flags::INHERIT && (!found || ((value & Flags::OVERRIDE) != 0 && (*found & Flags::PROTECTED) == 0)))
            found = value;
    }
    return found ? std::optional((*found & Flags::ON) != 0) : std::nullopt;
}

bool stencilOnlyReads(const osgUtil::StateGraph* graph)
{
    for (; graph != nullptr; graph = graph->_parent)
        if (const osg::StateSet* state = graph->getStateSet())
            if (const auto* stencil =
                    dynamic_cast<const osg::Stencil*>(state->getAttribute(osg::StateAttribute::STENCIL)))
                return stencil->getStencilFailOperation() == osg::Stencil::KEEP &&
                       stencil->getStencilPassAndDepthFailOperation() == osg::Stencil::KEEP &&
                       stencil->getStencilPassAndDepthPassOperation() == osg::Stencil::KEEP;
    return false;
}

} // namespace

InheritedRenderState::InheritedRenderState(osgUtil::CullVisitor& visitor)
    : clearsDepth((visitor.getCurrentRenderStage()->getClearMask() & GL_DEPTH_BUFFER_BIT) != 0),
      reversedDepth(visitor.getCurrentRenderStage()->getClearDepth() == 0),
      depthTestOff(!inheritedMode(visitor.getCurrentStateGraph(), GL_DEPTH_TEST).value_or(true)),
      masked(inheritedMode(visitor.getCurrentStateGraph(), GL_STENCIL_TEST).value_or(false) &&
             stencilOnlyReads(visitor.getCurrentStateGraph()))
{
}

} // namespace osgCuda::detail
