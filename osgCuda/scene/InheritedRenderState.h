#pragma once

#include <osgUtil/CullVisitor>

namespace osgCuda::detail {

/// What the camera and the state above a PostProcessNode ask of the triangle that shows its result.
struct InheritedRenderState
{
    /// Of the place that the visitor has reached.
    explicit InheritedRenderState(osgUtil::CullVisitor& visitor);

    bool clearsDepth;
    bool reversedDepth;
    /// Where nothing above the node says, the children are taken to test depth.
    bool depthTestOff;
    /// A stencil test that only reads, as for interlaced stereo. It is about the window's stencil, not the children's.
    bool masked;
};

} // namespace osgCuda::detail
