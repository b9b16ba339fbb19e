#include "scene/CameraHooks.h"

#include "binding/StageHook.h"
#include "runtime/ContextState.h"
#include "runtime/Feedback.h"

#include <osg/GraphicsContext>
#include <osg/Notify>

#include <algorithm>
#include <list>
#include <map>

namespace osgCuda::detail {
namespace {

/// Several nodes' cull threads may change one camera's callbacks at once.
std::mutex chains;

bool isInChain(const osg::Callback* first, const osg::Callback* wanted)
{
    return first != nullptr && (first == wanted || isInChain(first->getNestedCallback(), wanted));
}

/// Runs after a context's cameras. If the hooked one was not among them, flushResults() must not go on waiting for it.
class FrameEnd final : public osg::GraphicsOperation
{
public:
    explicit FrameEnd(const Snapshot& snapshot)
        : GraphicsOperation("osgCuda", true), _feedback(snapshot.feedback), _view(snapshot.view.get()),
          _frameNumber(snapshot.cull.frameNumber)
    {
    }

    void operator()(osg::GraphicsContext* context) override
    {
        if (frameNumberOf(context->getState()->getFrameStamp()) + 1 == _frameNumber)
            return; // The end of the frame before, whose draw overlapped the cull.
        if (const std::shared_ptr<Feedback> feedback = _feedback.lock())
            feedback->draws.forget(_view, _frameNumber);
        setKeep(false);
    }

private:
    std::weak_ptr<Feedback> _feedback;
    const ViewKey* _view;
    unsigned _frameNumber;
};

class LogCallback final : public osg::NodeCallback
{
public:
    explicit LogCallback(std::shared_ptr<CameraLog> log) : _log(std::move(log)) {}

    void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
    {
        if (osgUtil::CullVisitor* culler = visitor->asCullVisitor()) {
            _log->add(*culler);
            StageHook::install(*culler->getCurrentRenderStage());
        }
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

osg::ref_ptr<osg::Camera> CameraWatch::camera() const
{
    osg::ref_ptr<osg::Camera> camera;
    _camera.lock(camera);
    return camera;
}

void CameraWatch::install()
{
    osg::ref_ptr<osg::Camera> camera;
    const std::lock_guard lock(chains);
    if (!_camera.lock(camera) || isInChain(camera->getCullCallback(), _callback))
        return;
    // First in the chain, since the application's own callback need not pass the call on.
    _callback->setNestedCallback(camera->getCullCallback());
    camera->setCullCallback(_callback);
}

CameraWatch::~CameraWatch()
{
    osg::ref_ptr<osg::Camera> camera; // If this is the last reference, it must go after the lock.
    const std::lock_guard lock(chains);
    if (_camera.lock(camera))
        camera->removeCullCallback(_callback);
}

/// Nodes that follow each other on a camera share one, and so one handover.
class DrawHook::Callback final : public osg::Camera::DrawCallback
{
public:
    const char* libraryName() const override { return "osgCuda"; }
    const char* className() const override { return "DrawHook"; }

    /// The one that ends the camera's chain, added if there is none.
    static Callback* lastOf(osg::Camera& camera)
    {
        osg::Callback* last = camera.getFinalDrawCallback();
        while (last != nullptr && last->getNestedCallback() != nullptr)
            last = last->getNestedCallback();
        auto* callback = dynamic_cast<Callback*>(last);
        if (callback == nullptr)
            camera.addFinalDrawCallback(callback = new Callback);
        return callback;
    }

    void submit(const DrawHook* hook, Snapshot snapshot, const osg::State* state)
    {
        // What the camera never came for, being masked off or in another context; or the node has a second parent.
        withdraw(hook, snapshot.cull.culler);
        const std::lock_guard lock(_mutex);
        _waiting.push_back({hook, std::move(snapshot), state});
    }

    /// With no culler, all of the hook's.
    void withdraw(const DrawHook* hook, const void* culler)
    {
        const std::lock_guard lock(_mutex);
        _waiting.remove_if([&](const Waiting& w) {
            return w.hook == hook && (culler == nullptr || w.snapshot.cull.culler == culler);
        });
    }

    void operator()(osg::RenderInfo& info) const override
    {
        osg::State& state = *info.getState();
        std::list<Waiting> due;
        std::vector<Job> jobs;
        std::unique_lock lock(_mutex);
        const unsigned now = frameNumberOf(state.getFrameStamp());
        const auto isOf = [&](const Waiting& w, unsigned frame) {
            return w.state == &state && w.snapshot.cull.frameNumber == frame;
        };
        // A slave camera may draw before the node is culled, and then takes the snapshot of the frame before. With a
        // cull thread for each camera that is a race, and to catch up would lose a frame each time.
        const auto current = std::find_if(_waiting.begin(), _waiting.end(), [&](auto& w) { return isOf(w, now); });
        const auto precedes = [&](auto& w) { return isOf(w, now - 1) && w.snapshot.view == current->snapshot.view; };
        const bool wasLate = _lastLate.count(&state) > 0 && now - _lastLate[&state] <= 1;
        const bool late =
            current == _waiting.end() || (wasLate && std::any_of(_waiting.begin(), _waiting.end(), precedes));
        if (late)
            _lastLate[&state] = now;
        else
            _waiting.remove_if([&](const Waiting& w) { return isOf(w, now - 1); });
        for (auto next = _waiting.begin(); next != _waiting.end();) {
            // A camera draws once for each eye, so each call takes one cull's.
            const auto waiting = next++;
            if (isOf(*waiting, late ? now - 1 : now) &&
                (due.empty() || due.front().snapshot.cull.culler == waiting->snapshot.cull.culler)) {
                jobs.emplace_back(waiting->snapshot);
                due.splice(due.end(), _waiting, waiting);
            }
        }
        lock.unlock();
        if (!jobs.empty())
            draw(state, jobs);
    }

private:
    struct Waiting
    {
        const DrawHook* hook;
        Snapshot snapshot;
        const osg::State* state;
    };

    mutable std::mutex _mutex;
    mutable std::list<Waiting> _waiting;
    mutable std::map<const osg::State*, unsigned> _lastLate; ///< A frame's number.
};

osg::Object* DrawHook::makeCallback()
{
    return new Callback;
}

DrawHook::DrawHook(osg::Camera& camera) : _camera(&camera)
{
    const std::lock_guard lock(chains);
    _callback = Callback::lastOf(camera);
}

DrawHook::~DrawHook()
{
    // A draw may be walking the camera's chain, which has no lock. So the callback stays, for the next node to use.
    _callback->withdraw(this, nullptr);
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
    if (!owner && !std::exchange(_orphaned, true)) {
        OSG_WARN << "osgCuda: a node's draw camera has been deleted, so the node does not run" << std::endl;
    }
    const std::lock_guard lock(chains);
    if (owner && !isInChain(owner->getFinalDrawCallback(), _callback)) {
        _callback->withdraw(this, nullptr);
        _callback = Callback::lastOf(*owner); // The old one still leads to the callbacks that were replaced with it.
    }
    return owner.valid() && visitor.validNodeMask(*owner);
}

void DrawHook::submit(Snapshot snapshot, osg::State* state)
{
    if (state != nullptr && state->getGraphicsContext() != nullptr)
        state->getGraphicsContext()->add(new FrameEnd(snapshot));
    const std::lock_guard lock(chains);
    _callback->submit(this, std::move(snapshot), state);
}

} // namespace osgCuda::detail
