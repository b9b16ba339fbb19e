#include "runtime/ContextState.h"

#include "runtime/Mailbox.h"
#include "runtime/Runner.h"

#include <osg/ContextData>

#include <variant>

namespace osgCuda::detail {
namespace {

struct RunnerDeleter
{
    void operator()(Runner* runner) const
    {
        const DeviceScope scope(runner->engine().device());
        delete runner;
    }
};

/// Contexts that share objects have one contextID but a draw thread each, hence the mutex.
class ContextState final : public osg::GraphicsObjectManager
{
public:
    explicit ContextState(unsigned contextID) : GraphicsObjectManager("osgCuda", contextID) {}

    Outcome run(osg::State& state, const Snapshot& snapshot, Backend& backend)
    {
        const std::lock_guard lock(_mutex);
        Engine& engine = engineFor(snapshot.setup->settings);
        backend = engine.backend();
        auto& runner = _held->runners[snapshot.view];
        if (!runner || &runner->engine() != &engine)
            runner.reset(new Runner(engine));
        const DeviceScope scope(engine.device());
        return runner->run(state, snapshot);
    }

    /// Comes before OSG deletes the textures that were released with a node.
    void newFrame(osg::FrameStamp* /*stamp*/) override { flushAllDeletedGLObjects(); }
    void flushDeletedGLObjects(double /*currentTime*/, double& /*availableTime*/) override {}

    void flushAllDeletedGLObjects() override
    {
        const std::lock_guard lock(_mutex);
        for (auto it = _held->runners.begin(); it != _held->runners.end();)
            it = it->first.expired() ? _held->runners.erase(it) : std::next(it);
    }

    void deleteAllGLObjects() override
    {
        const std::lock_guard lock(_mutex);
        _held = std::make_unique<Held>();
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
        if (!_held->engines.empty())
            static_cast<void>(_held.release());
    }

private:
    struct Held
    {
        /// A failure is kept too, so that it is not tried again every frame.
        std::map<std::pair<Backend, int>, std::variant<std::unique_ptr<Engine>, Error>> engines;
        std::map<std::weak_ptr<const ViewKey>, std::unique_ptr<Runner, RunnerDeleter>, std::owner_less<>> runners;
    };

    Engine& engineFor(const Settings& settings)
    {
        const auto [found, added] = _held->engines.try_emplace({settings.backend, settings.device});
        try {
            if (added)
                found->second = startEngine(settings.backend, settings.device);
        } catch (const Error& error) {
            found->second = error;
        } catch (const std::exception& exception) {
            found->second = Error(Error::Kind::Runtime, exception.what());
        }
        if (const Error* error = std::get_if<Error>(&found->second))
            throw Error(*error);
        return *std::get<0>(found->second);
    }

    std::mutex _mutex;
    std::unique_ptr<Held> _held = std::make_unique<Held>();
};

ContextState& stateOf(unsigned contextID)
{
    static std::mutex mutex; // osg::get creates on demand without one.
    const std::lock_guard lock(mutex);
    return *osg::get<ContextState>(contextID);
}

} // namespace

std::optional<Format> draw(osg::State& state, const Snapshot& snapshot) noexcept
{
    snapshot.mailbox->beginDraw(snapshot);
    const Program& program = snapshot.setup->program;
    std::optional<Error> error = snapshot.setup->error;
    Backend backend = Backend::Auto;
    Outcome outcome;
    try {
        // An idle node needs no backend; but one that is asked for by name must run or fail.
        if (!error && (!program.calls.empty() || !program.results.empty() || program.display ||
                       snapshot.setup->settings.backend != Backend::Auto))
            outcome = stateOf(state.getContextID()).run(state, snapshot, backend);
    } catch (const Error& thrown) {
        error = thrown;
    } catch (const std::exception& exception) {
        error = Error(Error::Kind::Runtime, std::string("osgCuda: ") + exception.what());
    }
    snapshot.mailbox->endDraw(snapshot, outcome.status != Outcome::Status::Compiling, error, backend);
    return outcome.status == Outcome::Status::Ran ? std::optional(outcome.displayFormat) : std::nullopt;
}

} // namespace osgCuda::detail
