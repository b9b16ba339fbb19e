#include "scene/CameraHooks.h"

#include "runtime/ContextState.h"
#include "runtime/Mailbox.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

bool isInChain(const osg::Callback* first, const osg::Callback* wanted)
{
    return first != nullptr && (first == wanted || isInChain(first->getNestedCallback(), wanted));
}

class LogCallback final : public osg::NodeCallback
{
public:
    explicit LogCallback(std::shared_ptr<CameraLog> log) : _log(std::move(log)) {}

    void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
    {
        if (osgUtil::CullVisitor* culler = visitor->asCullVisitor())
            _log->add(*culler);
        traverse(node, visitor);
    }

private:
    std::shared_ptr<CameraLog> _log;
};

} // namespace

CameraWatch::CameraWatch(osg::Camera& camera) : _camera(&camera), _callback(new LogCallback(_log))
{
    install();
}

void CameraWatch::install()
{
    osg::ref_ptr<osg::Camera> camera;
    if (!_camera.lock(camera) || isInChain(camera->getCullCallback(), _callback))
        return;
    // First in the chain, since the application's own callback need not pass the call on.
    _callback->setNestedCallback(camera->getCullCallback());
    camera->setCullCallback(_callback);
}

CameraWatch::~CameraWatch()
{
    if (osg::ref_ptr<osg::Camera> camera; _camera.lock(camera))
        camera->removeCullCallback(_callback);
}

class DrawHook::Callback final : public osg::Camera::DrawCallback
{
public:
    void submit(Snapshot snapshot, const osg::State* state)
    {
        const std::lock_guard lock(_mutex);
        // What the camera never came for: it is masked off, or not in that context.
        const auto missed = [&](const Waiting& w) { return w.snapshot.culler == snapshot.culler; };
        _waiting.erase(std::remove_if(_waiting.begin(), _waiting.end(), missed), _waiting.end());
        _waiting.push_back({std::move(snapshot), state});
    }

    void clear()
    {
        const std::lock_guard lock(_mutex);
        _waiting.clear();
    }

    void operator()(osg::RenderInfo& info) const override
    {
        osg::State& state = *info.getState();
        std::unique_lock lock(_mutex);
        const auto mine = std::find_if(_waiting.begin(), _waiting.end(), [&](const Waiting& w) {
            return w.state == &state && w.snapshot.frameNumber == frameNumberOf(state.getFrameStamp());
        });
        if (mine == _waiting.end())
            return;
        const Snapshot snapshot = std::move(mine->snapshot);
        _waiting.erase(mine);
        lock.unlock();
        draw(state, snapshot);
    }

private:
    struct Waiting
    {
        Snapshot snapshot;
        const osg::State* state;
    };

    mutable std::mutex _mutex;
    mutable std::vector<Waiting> _waiting;
};

DrawHook::DrawHook(osg::Camera& camera) : _camera(&camera), _callback(new Callback)
{
    camera.addFinalDrawCallback(_callback);
}

DrawHook::~DrawHook()
{
    // A draw may be walking the camera's chain of callbacks, which has no lock. So ours stays there, empty.
    _callback->clear();
}

osg::ref_ptr<osg::Camera> DrawHook::camera() const
{
    osg::ref_ptr<osg::Camera> camera;
    _camera.lock(camera);
    return camera;
}

bool DrawHook::install(const osg::NodeVisitor& visitor)
{
    const osg::ref_ptr<osg::Camera> owner = camera();
    if (owner && !isInChain(owner->getFinalDrawCallback(), _callback)) {
        _callback = new Callback; // The old one still leads to the callbacks that were replaced with it.
        owner->addFinalDrawCallback(_callback);
    }
    return owner.valid() && visitor.validNodeMask(*owner);
}

void DrawHook::submit(Snapshot snapshot, const osg::State* state)
{
    _callback->submit(std::move(snapshot), state);
}

} // namespace osgCuda::detail
