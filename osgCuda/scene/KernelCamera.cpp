#include "scene/KernelCamera.h"

#include "runtime/ContextState.h"

namespace osgCuda::detail {
namespace {

using Stages = osgUtil::RenderStage::RenderStageList;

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

/// One of ours, which does nothing in GL that a node could read.
struct IdleCamera : osg::Camera
{
    explicit IdleCamera(const char* name)
    {
        setName(name);
        setClearMask(0);
        setCullCallback(new LeaveBuffersAlone);
    }
};

void cullAt(osgUtil::CullVisitor& visitor, osg::Camera& camera, const NodeConfig::Placement& placement)
{
    // A nested camera has no stage of its own, and so no callbacks.
    camera.setRenderOrder(placement.order == osg::Camera::NESTED_RENDER ? osg::Camera::PRE_RENDER : placement.order,
                          placement.number);
    camera.accept(visitor);
}

} // namespace

bool belongsToKernels(const osg::Camera& camera)
{
    return dynamic_cast<const IdleCamera*>(&camera) != nullptr;
}

class KernelCamera::Callback final : public osg::Camera::DrawCallback
{
public:
    void set(Snapshot snapshot, AfterDraw afterDraw, std::function<void()> beforeDraw, const Stages& siblings)
    {
        _beforeDraw = std::move(beforeDraw);
        _snapshot = std::move(snapshot);
        _afterDraw = std::move(afterDraw);
        _siblings = &siblings;
    }

    /// The first of consecutive kernel cameras runs them all, in one handover. The others then have nothing to do.
    void operator()(osg::RenderInfo& info) const override
    {
        if (_siblings == nullptr)
            return;
        _members.clear();
        _jobs.clear();
        const auto own = std::find_if(_siblings->begin(), _siblings->end(), [&](const auto& stage) {
            return stage.second->getCamera() == info.getCurrentCamera();
        });
        for (auto stage = own; stage != _siblings->end(); ++stage) {
            const auto* camera = dynamic_cast<const IdleCamera*>(stage->second->getCamera());
            if (camera == nullptr)
                break;
            const auto* member = static_cast<const Callback*>(camera->getFinalDrawCallback());
            if (member == nullptr || member->_siblings == nullptr)
                continue;
            if (member->_beforeDraw)
                member->_beforeDraw();
            _members.push_back(member);
            _jobs.emplace_back(member->_snapshot);
        }

        draw(*info.getState(), _jobs);
        for (std::size_t i = 0; i < _members.size(); ++i) {
            _members[i]->_siblings = nullptr;
            if (_members[i]->_afterDraw)
                _members[i]->_afterDraw(*info.getState(), _jobs[i].shown);
        }
    }

private:
    Snapshot _snapshot;
    AfterDraw _afterDraw;
    std::function<void()> _beforeDraw;
    mutable const Stages* _siblings = nullptr; ///< Of the stage that draws this one. Null once the snapshot has run.
    // Kept for their memory.
    mutable std::vector<const Callback*> _members;
    mutable std::vector<Job> _jobs;
};

KernelCamera::KernelCamera() : _callback(new Callback), _camera(new IdleCamera("osgCuda kernels"))
{
    _camera->setFinalDrawCallback(_callback);
}

KernelCamera::~KernelCamera() = default;

void KernelCamera::cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const NodeConfig::Placement& placement,
                        AfterDraw afterDraw, std::function<void()> beforeDraw)
{
    const osgUtil::RenderStage& parent = *visitor.getCurrentRenderStage();
    _callback->set(std::move(snapshot), std::move(afterDraw), std::move(beforeDraw),
                   placement.order == osg::Camera::POST_RENDER ? parent.getPostRenderList()
                                                               : parent.getPreRenderList());
    cullAt(visitor, *_camera, placement);
}

bool KernelCamera::isStaged(osgUtil::CullVisitor& visitor) const
{
    const auto own = [&](const auto& stage) {
        const osg::Camera* camera = stage.second->getCamera();
        return camera != nullptr && (camera == _camera || camera == _holder);
    };
    const osgUtil::RenderStage& parent = *visitor.getCurrentRenderStage();
    return std::any_of(parent.getPreRenderList().begin(), parent.getPreRenderList().end(), own) ||
           std::any_of(parent.getPostRenderList().begin(), parent.getPostRenderList().end(), own);
}

void KernelCamera::holdFrame(osgUtil::CullVisitor& visitor, const NodeConfig::Placement& placement)
{
    // The viewer waits for DYNAMIC drawables, and for nothing else. This one draws nothing.
    if (!_holder) {
        const osg::ref_ptr<osg::Drawable> drawable = new osg::Drawable;
        drawable->setDataVariance(osg::Object::DYNAMIC);
        drawable->setSupportsDisplayList(false);
        drawable->setCullingActive(false);
        _holder = new IdleCamera("osgCuda frame holder");
        _holder->addChild(drawable);
    }
    cullAt(visitor, *_holder, placement);
}

} // namespace osgCuda::detail
