#include "scene/KernelCamera.h"

#include "runtime/ContextState.h"

namespace osgCuda::detail {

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

KernelCamera::KernelCamera() : _callback(new Callback), _camera(new osg::Camera)
{
    _camera->setName("osgCuda kernels");
    _camera->setClearMask(0);
    _camera->setFinalDrawCallback(_callback);
}

KernelCamera::~KernelCamera() = default;

void KernelCamera::cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const Description::Placement& placement,
                        AfterDraw afterDraw)
{
    _callback->set(std::move(snapshot), std::move(afterDraw));
    // A nested camera has no stage of its own, and so no callbacks.
    _camera->setRenderOrder(placement.order == osg::Camera::NESTED_RENDER ? osg::Camera::PRE_RENDER : placement.order,
                            placement.number);
    _camera->accept(visitor);
}

} // namespace osgCuda::detail
