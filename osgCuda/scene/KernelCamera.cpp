#include "scene/KernelCamera.h"

#include "runtime/ContextState.h"

namespace osgCuda::detail {
namespace {

/// A stage inherits its parent's draw buffer, which may not exist on the framebuffer that is bound for ours.
struct LeaveBuffersAlone : osg::NodeCallback
{
    void operator()(osg::Node* camera, osg::NodeVisitor* visitor) override
    {
        osgUtil::RenderStage& stage = *visitor->asCullVisitor()->getCurrentRenderStage();
        stage.setDrawBuffer(GL_NONE, false);
        stage.setReadBuffer(GL_NONE, false);
        traverse(camera, visitor);
    }
};

osg::ref_ptr<osg::Camera> makeIdleCamera(const char* name)
{
    osg::ref_ptr<osg::Camera> camera = new osg::Camera;
    camera->setName(name);
    camera->setClearMask(0);
    camera->setCullCallback(new LeaveBuffersAlone);
    return camera;
}

void cullAt(osgUtil::CullVisitor& visitor, osg::Camera& camera, const Description::Placement& placement)
{
    // A nested camera has no stage of its own, and so no callbacks.
    camera.setRenderOrder(placement.order == osg::Camera::NESTED_RENDER ? osg::Camera::PRE_RENDER : placement.order,
                          placement.number);
    camera.accept(visitor);
}

} // namespace

class KernelCamera::Callback final : public osg::Camera::DrawCallback
{
public:
    void set(Snapshot snapshot, AfterDraw afterDraw)
    {
        _snapshot = std::move(snapshot);
        _afterDraw = std::move(afterDraw);
    }

    void operator()(osg::RenderInfo& info) const override
    {
        const std::optional<Format> shown = draw(*info.getState(), _snapshot);
        if (_afterDraw)
            _afterDraw(shown);
    }

private:
    Snapshot _snapshot;
    AfterDraw _afterDraw;
};

KernelCamera::KernelCamera() : _callback(new Callback), _camera(makeIdleCamera("osgCuda kernels"))
{
    _camera->setFinalDrawCallback(_callback);
}

KernelCamera::~KernelCamera() = default;

void KernelCamera::cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const Description::Placement& placement,
                        AfterDraw afterDraw)
{
    _callback->set(std::move(snapshot), std::move(afterDraw));
    cullAt(visitor, *_camera, placement);
}

void KernelCamera::holdFrame(osgUtil::CullVisitor& visitor, const Description::Placement& placement)
{
    // The viewer waits for DYNAMIC drawables, and for nothing else. This one draws nothing.
    if (!_holder) {
        const osg::ref_ptr<osg::Drawable> drawable = new osg::Drawable;
        drawable->setDataVariance(osg::Object::DYNAMIC);
        drawable->setSupportsDisplayList(false);
        drawable->setCullingActive(false);
        _holder = makeIdleCamera("osgCuda frame holder");
        _holder->addChild(drawable);
    }
    cullAt(visitor, *_holder, placement);
}

} // namespace osgCuda::detail
