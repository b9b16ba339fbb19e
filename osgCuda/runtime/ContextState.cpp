#include "runtime/ContextState.h"

#include "base/Errors.h"
#include "platform/ExitGuard.h"
#include "runtime/Feedback.h"
#include "runtime/Handover.h"

#include <osg/ContextData>

#include <list>
#include <variant>

namespace osgCuda::detail {
namespace {

struct RunnerDeleter
{
    void operator()(Runner* runner) const
    {
        const DeviceScope scope(runner->backend().device());
        delete runner;
    }
};

/// The backends and runners of one GL context. CUDA ties a registration to the context that made it, so contexts that
/// share their textures do not share these.
class ContextRuntime
{
public:
    explicit ContextRuntime(osg::State& state) : _state(&state), _native(gl::currentContext()) {}

    bool serves(const osg::State& state) const { return _state.valid() && _state == &state; }
    bool isClosed() const { return !_state.valid(); }
    bool isCurrent() const { return _native == gl::currentContext(); }

    void run(osg::State& state, std::vector<Job>& jobs)
    {
        forgetResetDevices();
        for (Job& job : jobs)
            if (job.status != Status::Repeated && !job.error && needsBackend(*job.snapshot->setup))
                add(state, job);
        _handover.flush();
    }

    gl::GuardedDraw& guard() { return _guard ? *_guard : _guard.emplace(); }

    void draw(osg::State& state, const std::weak_ptr<const ViewKey>& key, const Setup& setup, std::size_t index)
    {
        if (const auto view = _views.find(key); view != _views.end())
            if (const OwnedRunner& runner = view->second.fallback ? view->second.fallback : view->second.runner)
                runner->draw(state, setup, index, guard());
    }

    /// Frees the runners of views that are gone. A view that was only released may be drawn again at once, as when
    /// another viewer of the same scene closes; given a frame number, it gets two frames for that.
    void sweep(std::optional<unsigned> frameNumber)
    {
        for (auto it = _views.begin(); it != _views.end();) {
            const std::shared_ptr<const ViewKey> key = it->first.lock();
            std::optional<unsigned>& since = it->second.releasedSince;
            since = key && key->released ? since.value_or(frameNumber.value_or(0)) : std::optional<unsigned>();
            const bool gone = !key || (since && (!frameNumber || *frameNumber - *since >= 2));
            it = gone ? _views.erase(it) : std::next(it);
        }
    }

private:
    using OwnedRunner = std::unique_ptr<Runner, RunnerDeleter>;

    struct View
    {
        OwnedRunner runner;
        OwnedRunner fallback; ///< Under `auto`, for as long as the gl backend declines the node.
        std::optional<unsigned> releasedSince;
    };

    /// Their nodes start again, from their initial content.
    void forgetResetDevices()
    {
        for (auto it = _backends.begin(); it != _backends.end();) {
            const auto* backend = std::get_if<0>(&it->second);
            const bool reset = backend != nullptr && (*backend)->device().wasReset();
            for (auto view = _views.begin(); reset && view != _views.end(); ++view)
                for (OwnedRunner* runner : {&view->second.runner, &view->second.fallback})
                    if (*runner && &(*runner)->backend() == backend->get())
                        runner->reset();
            it = reset ? _backends.erase(it) : std::next(it);
        }
    }

    /// An idle node needs none; but a backend that is asked for by name must run or fail.
    static bool needsBackend(const Setup& setup)
    {
        const Program& program = setup.program;
        return !program.calls.empty() || !program.draws.empty() || !setup.buffers.empty() || program.hasResults() ||
               setup.feedsOthers || program.display || setup.settings.backend != Backend::Auto;
    }

    void add(osg::State& state, Job& job)
    {
        View& view = _views[job.snapshot->view];
        add(state, job, view.runner, false);
        // A kernel that has faulted gets no second try where nothing checks it.
        if (!job.error || job.error->kind() != Error::Kind::Input || job.backend != Backend::Gl ||
            applyEnvironment(job.snapshot->setup->settings.backend) != Backend::Auto)
            return view.fallback.reset();
        const Error reason = *std::exchange(job.error, std::nullopt);
        add(state, job, view.fallback, true);
        if (!view.fallback)
            job.error = reason;
        else if (!job.error && job.status == Status::Ready)
            job.snapshot->feedback->status.warn(
                fmt::format("using the {} backend, since {}", backendName(job.backend), reason.what()));
    }

    void add(osg::State& state, Job& job, OwnedRunner& runner, bool glDeclined)
    {
        job.error = errorOf([&] {
            BackendInstance& backend = backendFor(job.snapshot->setup->settings, glDeclined);
            if (!runner || &runner->backend() != &backend)
                runner.reset(new Runner(backend));
            job.backend = backend.id();
        });
        if (!job.error)
            _handover.add(state, job, *runner);
    }

    BackendInstance& backendFor(const Settings& settings, bool glDeclined)
    {
        const auto [found, added] = _backends.try_emplace({settings.backend, settings.device, glDeclined});
        auto& backend = found->second;
        if (added)
            if (const auto error =
                    errorOf([&] { backend = startBackend(settings.backend, settings.device, glDeclined); }))
                backend = *error;
        if (const Error* error = std::get_if<Error>(&backend))
            throw Error(*error);
        return *std::get<0>(backend);
    }

    osg::observer_ptr<osg::State> _state;
    const void* _native;
    /// A failure is kept too, so that it is not tried again every frame.
    std::map<std::tuple<Backend, int, bool>, std::variant<std::unique_ptr<BackendInstance>, Error>> _backends;
    std::map<std::weak_ptr<const ViewKey>, View, std::owner_less<>> _views;
    Handover _handover;
    std::optional<gl::GuardedDraw> _guard;
};

/// Contexts that share objects have one contextID but a draw thread each, hence the mutex.
class ContextState final : public osg::GraphicsObjectManager
{
public:
    explicit ContextState(unsigned contextID) : GraphicsObjectManager("osgCuda", contextID) {}

    template <class Work> void with(osg::State& state, const Work& work)
    {
        const std::lock_guard lock(_mutex);
        const auto found = std::find_if(_runtimes->begin(), _runtimes->end(),
                                        [&](const ContextRuntime& t) { return t.serves(state); });
        work(found != _runtimes->end() ? *found : _runtimes->emplace_back(state));
    }

    /// Comes before OSG deletes the textures that were released with a node.
    void newFrame(osg::FrameStamp* stamp) override { sweep(frameNumberOf(stamp)); }
    void flushDeletedGLObjects(double /*currentTime*/, double& /*availableTime*/) override {}
    void flushAllDeletedGLObjects() override { sweep(std::nullopt); }

    void deleteAllGLObjects() override
    {
        const ExitGuard guard;
        if (isExiting())
            return;
        const std::lock_guard lock(_mutex);
        // An embedded window lets OSG believe that it is current, when another context may be.
        std::optional<gl::ContextLost> lost;
        if (std::none_of(_runtimes->begin(), _runtimes->end(), [](const ContextRuntime& t) { return t.isCurrent(); }))
            lost.emplace();
        _runtimes->clear();
    }

    void discardAllGLObjects() override
    {
        const gl::ContextLost lost;
        deleteAllGLObjects();
    }

protected:
    ~ContextState() override
    {
        // Only a context that is still open at exit leaves anything, and by then GL and CUDA may be gone.
        if (!_runtimes->empty())
            std::ignore = _runtimes.release();
    }

private:
    void sweep(std::optional<unsigned> frameNumber)
    {
        const ExitGuard guard;
        if (isExiting())
            return;
        const osg::ContextData* data = osg::getContextData(_contextID);
        const bool alone = data == nullptr || data->getNumContexts() <= 1;
        const std::lock_guard lock(_mutex);
        _runtimes->remove_if([](const ContextRuntime& runtime) { return runtime.isClosed(); });
        for (ContextRuntime& runtime : *_runtimes)
            if (alone || runtime.isCurrent())
                runtime.sweep(frameNumber);
    }

    std::mutex _mutex;
    std::unique_ptr<std::list<ContextRuntime>> _runtimes = std::make_unique<std::list<ContextRuntime>>();
};

ContextState& contextState(unsigned contextID)
{
    static std::mutex mutex; // osg::get creates on demand without one.
    const std::lock_guard lock(mutex);
    return *osg::get<ContextState>(contextID);
}

template <class Work> std::optional<Error> withRuntime(osg::State& state, const Work& work)
{
    return isExiting() ? std::nullopt : errorOf([&] { contextState(state.getContextID()).with(state, work); });
}

template <class Work> void drawWith(osg::State& state, const Work& work)
{
    const ExitGuard guard;
    static std::atomic<bool> said{false};
    if (const std::optional<Error> error = withRuntime(state, work); error && !said.exchange(true))
        OSG_WARN << "osgCuda: " << error->what() << std::endl;
}

} // namespace

void draw(osg::State& state, std::vector<Job>& jobs) noexcept
{
    const ExitGuard guard;
    for (Job& job : jobs) {
        const Snapshot& snapshot = *job.snapshot;
        if (snapshot.oncePerFrame &&
            snapshot.view->lastDrawn.exchange(snapshot.cull.frameNumber) == snapshot.cull.frameNumber) {
            job.status = Status::Repeated;
            snapshot.feedback->draws.forget(snapshot.view.get(), snapshot.cull.frameNumber);
            continue;
        }
        if (!snapshot.isEarly)
            snapshot.feedback->draws.begin(snapshot.view.get(), snapshot.cull.frameNumber);
        if (snapshot.setup->error || snapshot.error)
            job.error = snapshot.setup->error ? snapshot.setup->error : snapshot.error;
    }
    if (const auto error = withRuntime(state, [&](ContextRuntime& runtime) { runtime.run(state, jobs); }))
        for (Job& job : jobs)
            job.error = error;
    for (const Job& job : jobs)
        if (job.status != Status::Repeated && !job.snapshot->isEarly) {
            Feedback& feedback = *job.snapshot->feedback;
            feedback.status.reportDraw(*job.snapshot, job.status != Status::Compiling,
                                       isExiting() ? std::nullopt : job.error, job.backend);
            feedback.draws.end();
        }
}

void drawBuffers(osg::State& state, const std::weak_ptr<const ViewKey>& view, const Setup& setup,
                 std::size_t index) noexcept
{
    drawWith(state, [&](ContextRuntime& runtime) { runtime.draw(state, view, setup, index); });
}

void drawGuarded(osg::State& state, const gl::Primitives& primitives) noexcept
{
    drawWith(state, [&](ContextRuntime& runtime) { runtime.guard().draw(primitives); });
}

} // namespace osgCuda::detail
