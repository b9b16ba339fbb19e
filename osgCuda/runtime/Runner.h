#pragma once

#include "runtime/Engine.h"
#include "runtime/Launcher.h"
#include "runtime/TextureSlot.h"

namespace osgCuda::detail {

struct Outcome
{
    enum class Status { Ran, Compiling, Skipped };

    Status status = Status::Skipped;
    Format displayFormat; ///< Of the image that a PostProcessNode shows, if it ran.
};

/// Runs one node's program in one view, frame after frame. It lives and dies on the draw thread, with GL current
/// and inside a DeviceScope.
class Runner
{
public:
    explicit Runner(Engine& engine) : _engine(engine) {}

    Engine& engine() const { return _engine; }

    /// Throws Error, and then throws it again without working until something changes that could mend it.
    Outcome run(osg::State& state, const Snapshot& snapshot);

private:
    void adopt(const Snapshot& snapshot);
    bool loadKernels(bool wait);
    void plan(osg::State& state, const Snapshot& snapshot);
    void connect(osg::State& state);
    void execute(const Snapshot& snapshot);
    void runSteps(const Frame& frame, bool wait);
    void freeEverything();

    Engine& _engine;
    std::shared_ptr<const Setup> _setup;
    std::shared_ptr<const Sources> _viewSources;
    std::shared_ptr<const Values> _values;
    std::pair<int, int> _viewport;
    std::optional<double> _time;
    unsigned long _revision = 0;

    std::shared_ptr<const Compilation> _compilation;
    std::vector<std::unique_ptr<Module>> _modules;
    std::vector<const Source*> _sources;              ///< For each image, or null.
    std::vector<std::unique_ptr<TextureSlot>> _slots; ///< For each image, or null.
    std::vector<Link*> _links;
    std::optional<Plan> _plan;
    std::optional<Resources> _resources;
    std::vector<std::shared_ptr<void>> _callbackStates;
    Launcher _launcher;

    std::optional<Error> _failure;
    int _unprovenFrames = 0;
};

} // namespace osgCuda::detail
