#include <osgCuda/PostProcessNode.h>

#include "scene/NodeState.h"

namespace osgCuda {

PostProcessNode::PostProcessNode()
{
    detail::stateOf(*this).config.displays = true;
}

PostProcessNode::PostProcessNode(const PostProcessNode& other, const osg::CopyOp& copy) : KernelNode(other, copy) {}

void PostProcessNode::setScope(Scope scope)
{
    detail::NodeState& state = detail::stateOf(*this);
    state.config.scope = state.config.pipeline.scene.scope = scope;
    state.builder.invalidateSetup();
}

void PostProcessNode::setBlending(bool blend)
{
    detail::stateOf(*this).config.blends = blend;
}

} // namespace osgCuda
