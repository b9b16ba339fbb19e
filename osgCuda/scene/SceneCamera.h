#pragma once

#include "scene/InheritedRenderState.h"
#include "scene/SceneTarget.h"

namespace osgCuda::detail {

/// What the SceneCameras of one view have in common, so that the nodes below them see one view too.
struct ViewToken : osg::Referenced
{
};

/// Renders a group's children into a SceneTarget, as the view's own camera would have. One for each cull visitor.
class SceneCamera
{
public:
    SceneCamera(std::shared_ptr<const SceneTarget> target, ViewToken* view);
    SceneCamera(const SceneCamera&) = delete;
    SceneCamera& operator=(const SceneCamera&) = delete;
    ~SceneCamera();

    const std::shared_ptr<const SceneTarget>& target() const { return _target; }

    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, const InheritedRenderState& around,
              const osg::Vec4& clearColour);

private:
    class Callback;

    std::shared_ptr<const SceneTarget> _target;
    osg::ref_ptr<Callback> _callback;
    osg::ref_ptr<osg::Camera> _camera;
};

} // namespace osgCuda::detail
