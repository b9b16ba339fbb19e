#include "scene/SensorCamera.h"

namespace osgCuda::detail {

SensorCamera::SensorCamera(const Shape& shape)
{
    setName("osgCuda camera");
    setReferenceFrame(ABSOLUTE_RF);
    setRenderTargetImplementation(FRAME_BUFFER_OBJECT, FRAME_BUFFER);
    setViewport(0, 0, shape.width, shape.height);
    setColorMask(true, true, true, true);
    setClearMask(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    setClearColor({});
    setCullingMode(VIEW_FRUSTUM_SIDES_CULLING | CLUSTER_CULLING); // What is smaller than a pixel may yet cover one.
    setComputeNearFarMode(DO_NOT_COMPUTE_NEAR_FAR);
}

void SensorCamera::aim(const osg::Matrixd& view, const osg::Matrixd& projection)
{
    setViewMatrix(view);
    setProjectionMatrix(projection);
    getOrCreateStateSet()->getOrCreateUniform("osg_ViewMatrix", osg::Uniform::FLOAT_MAT4)->set(osg::Matrixf(view));
    getStateSet()
        ->getOrCreateUniform("osg_ViewMatrixInverse", osg::Uniform::FLOAT_MAT4)
        ->set(osg::Matrixf(osg::Matrixd::inverse(view)));
}

osg::Matrixd SensorCamera::cull(osgUtil::CullVisitor& visitor, int order, const std::function<void()>& content)
{
    setRenderOrder(PRE_RENDER, order);
    _content = &content;
    // Past the test of its mask, which is for the children to pass.
    visitor.pushOntoNodePath(this);
    visitor.osgUtil::CullVisitor::apply(*this);
    visitor.popFromNodePath();
    _content = nullptr;
    return *_projection;
}

void SensorCamera::traverse(osg::NodeVisitor& visitor)
{
    if (_content == nullptr)
        return;
    _projection = visitor.asCullVisitor()->getProjectionMatrix();
    (*_content)();
}

} // namespace osgCuda::detail
