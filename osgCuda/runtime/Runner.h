#pragma once

#include "binding/BindingTable.h"
#include "plan/Planner.h"
#include "runtime/ContextState.h"
#include "runtime/Feeds.h"
#include "runtime/Launcher.h"
#include "runtime/Modules.h"
#include "runtime/PassTimer.h"

namespace osgCuda::detail {

/// Runs one node's program in one view, frame after frame. It lives and dies on the draw thread, with GL current
/// and inside a DeviceScope.
class Runner
{
public:
    explicit Runner(BackendInstance& backend) : _backend(backend) {}

    BackendInstance& backend() const { return _backend; }

    /// Does whatever must precede a handover: compiling, planning, registering and allocating. Throws Error, and then
    /// throws it again without working until something changes that could mend it.
    Status prepare(osg::State& state, const Snapshot& snapshot);

    // The rest is for a runner that is ready.
    const std::vector<ImageBinding*>& bindings() const { return _bindings.connected(); }
    /// Queues the passes, while the bindings' links are acquired. Throws Error.
    void execute(const Snapshot& snapshot);
    /// For prepare() to throw. Call it only while no link is acquired, since it may free them.
    void remember(const Error& error);
    Format displayFormat() const;

private:
    Status getReady(osg::State& state, const Snapshot& snapshot);
    void applySnapshot(osg::State& state, const Snapshot& snapshot);
    void invalidatePlan();
    void invalidateShapes();
    void applyShapes(osg::State& state, const Snapshot& snapshot);
    bool plan(const osg::State& state, const Snapshot& snapshot);
    void connect(const Snapshot& snapshot);
    void publishPlanInputs(const Snapshot& snapshot) const;
    void runSteps(const Frame& frame, bool wait);
    /// Ends the time of a pass, or of a block that has one pass and so is timed whole.
    void lap(const std::string& label, bool inBlock);
    void run(const Frame& frame, std::size_t call, bool wait);
    /// Reports what the checks have found in a call.
    void review(const Frame& frame, std::size_t call) const;

    BackendInstance& _backend;
    std::shared_ptr<const Setup> _setup;
    std::shared_ptr<const BoundImages> _images;
    std::shared_ptr<const BoundImages> _viewImages;
    std::shared_ptr<const BoundImages> _cameraImages;
    std::shared_ptr<const Values> _values;
    std::pair<int, int> _viewport;
    std::optional<double> _time;
    unsigned long _revision = 0;

    Modules _modules;
    BindingTable _bindings;
    Planner _planner{_backend.traits()};
    std::optional<Plan> _plan;
    std::optional<ResourceStore> _resources;
    std::vector<std::shared_ptr<void>> _callbackStates; ///< For each of the pipeline's passes.
    Launcher _launcher;
    ControlFlow _flow;
    Feeds _feeds;
    PassTimer _timer{_backend.device()};

    std::optional<Error> _failure;
    bool _shapesChosen = false;
    bool _plannerStarted = false; ///< With this setup.
    bool _connected = false;
    bool _valuesChecked = false;
    int _unprovenFrames = 0;
};

} // namespace osgCuda::detail
