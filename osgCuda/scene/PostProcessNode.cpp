#include <osgCuda/PostProcessNode.h>

#include "scene/NodeState.h"

namespace osgCuda {

PostProcessNode::PostProcessNode() : KernelNode(true) {}

PostProcessNode::PostProcessNode(const PostProcessNode& other, const osg::CopyOp& copy) : KernelNode(other, copy) {}

void PostProcessNode::setBlending(bool blend)
{
    _state->description.blends = blend;
}

} // namespace osgCuda
