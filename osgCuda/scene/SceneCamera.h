#pragma once

#include "scene/Display.h"

namespace osgCuda::detail {

/// What the SceneCameras of one view have in common, so that the nodes below them see one view too.
struct ViewToken : osg::Referenced
{
};

/// Renders a group's children into a SceneTarget, as the view's own camera would have. One for each cull visitor.
class SceneCamera
{
public:
    SceneCamera(std::shared_ptr<SceneTarget> target, Display* display, ViewToken* view);
    SceneCamera(const SceneCamera&) = delete;
    SceneCamera& operator=(const SceneCamera&) = delete;
    ~SceneCamera();

    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, const InheritedRenderState& around,
              const Pipeline::Scene& scene, const osg::Vec4& background);

private:
    class Callback;
    class FollowView;

    osg::ref_ptr<Callback> _callback;
    osg::ref_ptr<FollowView> _follow;
    osg::ref_ptr<osg::Camera> _camera;
};

} // namespace osgCuda::detail
