#pragma once

#include <osgUtil/CullVisitor>

#include <optional>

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

    /// Whether GL_FRAMEBUFFER_SRGB is on. For the draw thread, since the application may have told GL itself.
    bool encodesSrgb() const;

private:
    std::optional<bool> _srgb;
};

} // namespace osgCuda::detail
