#pragma once

#include "binding/BindingTable.h"
#include "gl/GuardedDraw.h"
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
    /// In the order of the resources. Like links(), only those that this part of the frame needs.
    const std::vector<ImageBinding*>& bindings() const { return _linkedImages; }
    const std::vector<Link*>& links() const { return _links; }
    /// Queues the passes, while the bindings' links are acquired. Throws Error.
    void execute(const Snapshot& snapshot);
    /// For prepare() to throw. Call it only while no link is acquired, since it may free them.
    void remember(const Error& error);
    Format displayFormat() const;

    /// One of the program's draws, with what the last frame of that setup has left; or nothing. Throws Error.
    void draw(osg::State& state, const Setup& setup, std::size_t index, gl::GuardedDraw& guard) const;

private:
    enum class Phase { Whole, Early, Late };

    Status getReady(osg::State& state, const Snapshot& snapshot);
    void applySnapshot(osg::State& state, const Snapshot& snapshot);
    void invalidatePlan();
    void invalidateShapes();
    void applyShapes(osg::State& state, const Snapshot& snapshot);
    bool plan(const osg::State& state, const Snapshot& snapshot);
    void connect(const Snapshot& snapshot);
    void chooseLinks();
    void publishPlanInputs(const Snapshot& snapshot) const;
    void beginFrame(const Frame& frame);
    /// Returns where it stopped.
    std::size_t runSteps(const Frame& frame, std::size_t first, bool wait);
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
    double _dt = 0;
    unsigned long _revision = 0;

    Modules _modules;
    BindingTable _bindings;
    BufferTable _buffers;
    std::vector<ImageBinding*> _linkedImages;
    std::vector<Link*> _links;
    Planner _planner{_backend.traits()};
    std::optional<Plan> _plan;
    std::optional<ResourceStore> _resources;
    std::vector<std::shared_ptr<void>> _callbackStates; ///< For each of the pipeline's passes.
    Launcher _launcher;
    ControlFlow _flow;
    Feeds _feeds;
    PassTimer _timer{_backend.device()};

    std::optional<Error> _failure;
    Phase _phase = Phase::Whole;
    std::optional<std::size_t> _resumeAt; ///< The step after the Split, while the scene is drawn.
    bool _canDraw = false;
    bool _shapesChosen = false;
    bool _plannerStarted = false; ///< With this setup.
    bool _connected = false;
    bool _valuesChecked = false;
    int _unprovenFrames = 0;
};

} // namespace osgCuda::detail
