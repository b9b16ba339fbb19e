#pragma once

#include "runtime/Snapshot.h"
#include "scene/NodeConfig.h"

namespace osgCuda::detail {

/// A private camera that draws nothing, and runs a snapshot in its FinalDrawCallback.
///
/// Each cull visitor has its own. A viewer does not cull with a visitor again until what it culled is drawn, so the
/// snapshot passes from cull to draw with no lock and no look-up.
class KernelCamera
{
public:
    /// Gets Job::shown, on the draw thread.
    using AfterDraw = std::function<void(osg::State&, std::optional<Format>)>;

    KernelCamera();
    KernelCamera(const KernelCamera&) = delete;
    KernelCamera& operator=(const KernelCamera&) = delete;
    ~KernelCamera();

    void cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const NodeConfig::Placement& placement,
              AfterDraw afterDraw = {}, std::function<void()> beforeDraw = {});

    /// Whether the visitor has met this already, in the traversal of its current camera.
    bool isStaged(osgUtil::CullVisitor& visitor) const;
    /// Makes a threaded viewer's next update wait until the cameras culled so far at that place have drawn.
    void holdFrame(osgUtil::CullVisitor& visitor, const NodeConfig::Placement& placement);

private:
    class Callback;

    osg::ref_ptr<Callback> _callback;
    osg::ref_ptr<osg::Camera> _camera;
    osg::ref_ptr<osg::Camera> _holder;
};

/// Whether the camera is one of a KernelCamera's, which must stay among the stages that it was culled into.
bool belongsToKernels(const osg::Camera& camera);

/// The name of a camera of ours that draws over a processed view.
constexpr const char* unprocessedOverlay = "osgCuda panel";

} // namespace osgCuda::detail
