#include "runtime/Runner.h"

#include "base/Errors.h"
#include "plan/Specialize.h"
#include "program/FilterSettings.h"
#include "runtime/Mailbox.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// A fault that is seen before the unmap leaves GL running; one that comes after it can stall the GPU for seconds.
/// So for this many frames after a change, each pass is waited for.
constexpr int framesToProve = 3;

/// Whether something changed that a pass with raw access takes.
bool changesRawArguments(const Plan& plan, const Values& before, const Values& now)
{
    const auto changed = [&](const Argument& argument) {
        const std::size_t i = argument.entry.index;
        return (argument.entry.kind == Operand::Kind::Parameter && before.parameters[i] != now.parameters[i]) ||
               (argument.entry.kind == Operand::Kind::Buffer && before.dataOf(i) != now.dataOf(i));
    };
    return std::any_of(plan.launches.begin(), plan.launches.end(), [&](const Launch& launch) {
        return launch.raw && std::any_of(launch.arguments.begin(), launch.arguments.end(), changed);
    });
}

} // namespace

Status Runner::prepare(osg::State& state, const Snapshot& snapshot)
{
    notice(state, snapshot);
    if (_slots.anyVanished())
        return Status::Skipped;
    if (_failure)
        throw Error(*_failure);
    // A camera may begin to draw at any frame, so this is no failure to remember.
    for (const Program::Call& call : _setup->program.calls)
        for (const Operand& entry : call.args)
            if (entry.isMatrix())
                recordOf(entry, *_slots.sources()[entry.index], snapshot);

    Status status = Status::Ready;
    const std::optional<Error> error = errorOf([&] {
        if (!_valuesChecked)
            checkSettings(_setup->program, _values->parameters);
        _valuesChecked = true;
        if (!_plan && !plan(state, snapshot))
            status = Status::Compiling;
    });
    if (error) {
        remember(*error);
        throw Error(*error);
    }
    return status;
}

void Runner::notice(osg::State& state, const Snapshot& snapshot)
{
    if (snapshot.setup != _setup || snapshot.viewImages != _viewImages) {
        const Program& program = snapshot.setup->program;
        invalidatePlan();
        if (std::exchange(_revision, program.revision) != program.revision)
            _callbackStates.clear();
        _callbackStates.resize(program.calls.size());
        _setup = nullptr; // If a slot throws, the next frame starts over.
        _slots.adopt(snapshot);
        _setup = snapshot.setup;
        _viewImages = snapshot.viewImages;
    }
    if (const std::pair viewport(snapshot.viewportWidth, snapshot.viewportHeight);
        std::exchange(_viewport, viewport) != viewport)
        invalidatePlan();
    if (_slots.refresh(state, snapshot))
        invalidatePlan();

    if (const auto before = std::exchange(_values, snapshot.values); before != _values) {
        _valuesChecked = false;
        if (_failure && _failure->kind() == Error::Kind::Input)
            _failure.reset();
        if (_plan && changesRawArguments(*_plan, *before, *_values))
            _unprovenFrames = framesToProve;
    }
}

void Runner::invalidatePlan()
{
    _plan.reset();
    _program.reset();
    _failure.reset();
    _valuesChecked = false;
}

/// Returns false while kernels compile.
bool Runner::plan(osg::State& state, const Snapshot& snapshot)
{
    const bool onCpu = _engine.device().isCpu();
    if (!_program) {
        publishPlanInputs(snapshot);
        _shapes = chooseShapes(_setup->program, _slots.facts(), snapshot.viewportWidth, snapshot.viewportHeight);
        // Now, so that a later node that reads an output need not wait for these kernels to learn its size.
        _slots.supply(state, _setup->program, _shapes);
        _program = specialize(_setup->program, _shapes, onCpu);
    }
    const osg::GraphicsContext* context = state.getGraphicsContext();
    const bool headless = context != nullptr && context->getTraits() != nullptr && context->getTraits()->pbuffer;
    if (!_modules.load(_engine, _program->sources, _setup->compiled, headless || _setup->settings.waitForCompile))
        return false;

    std::vector<KernelFacts> kernels;
    for (const Program::Call& call : _program->calls)
        kernels.push_back(call.isCallback() ? KernelFacts{} : _modules[call.source].facts(call.kernel));
    Plan made = makePlan(*_program, _shapes, kernels, onCpu);

    const std::vector<std::size_t> newLinks = _slots.connect(_engine.transport(), *_program, made);
    std::vector<Link*> links(_program->images.size());
    for (std::size_t i = 0; i < links.size(); ++i)
        links[i] = _slots.linkOf(i);
    if (!_resources)
        _resources.emplace(_engine.device());
    _resources->prepare(*_program, made, links);
    for (const std::size_t i : newLinks)
        _resources->forget(i);
    _plan = std::move(made);
    _unprovenFrames = framesToProve;
    publishPlanInputs(snapshot);
    return true;
}

void Runner::publishPlanInputs(const Snapshot& snapshot) const
{
    PlanInputs sight{snapshot.viewportWidth,      snapshot.viewportHeight,  {},
                     _engine.device().compiler(), _engine.device().isCpu(), {}};
    const std::vector<TextureFacts> facts = _slots.facts();
    for (std::size_t i = 0; i < facts.size(); ++i)
        if (const Program::Image& image = _setup->program.images[i]; image.bound && image.measured)
            sight.textures[image.name] = facts[i];
    for (std::size_t i = 0; _plan && i < _plan->launches.size(); ++i)
        for (const Argument& argument : _plan->launches[i].arguments)
            if (argument.entry.kind == Operand::Kind::Parameter && argument.type.kind == TypeKind::Number &&
                !isFloating(argument.type.scalar))
                sight.wholeParameters.insert(argument.entry.name);
    snapshot.mailbox->post(std::move(sight));
}

void Runner::execute(const Snapshot& snapshot)
{
    const bool wait = _unprovenFrames > 0 || _setup->settings.waitForKernels;
    const Frame frame{snapshot,
                      *_program,
                      *_plan,
                      _slots.sources(),
                      *_resources,
                      _engine.device(),
                      snapshot.time - _time.value_or(snapshot.time)};
    _time = snapshot.time;
    if (wait) {
        ++counters().waits;
        frame.device.wait(); // An earlier node's fault is none of these passes'.
    }

    _resources->beginFrame(*snapshot.values);
    if (_setup->settings.timing)
        _timer.beginFrame(snapshot.frameNumber);
    for (const Plan::Step& step : _plan->steps) {
        _timer.start();
        if (step.kind == Plan::Step::Kind::Run)
            run(frame, step.index, wait);
        else
            _resources->perform(step);
    }
    _timer.stop("write-back");
    if (!_program->results.empty())
        snapshot.mailbox->post(_resources->download(snapshot));
    if (wait)
        frame.device.wait();
    if (std::optional<Timings> timings = _timer.collect())
        snapshot.mailbox->post(std::move(*timings));
    _unprovenFrames = std::max(_unprovenFrames - 1, 0);
}

void Runner::run(const Frame& frame, std::size_t call, bool wait)
{
    const Program::Call& pass = _program->calls[call];
    frame.device.beginRange(pass.label);
    const std::optional<Error> error = errorOf([&] {
        if (pass.isCallback())
            runCallback(frame, call, _callbackStates[pass.number]);
        else
            _launcher.launch(frame, call, _modules[pass.source]);
        _timer.stop(pass.label);
        if (wait)
            frame.device.wait();
    });
    frame.device.endRange();
    if (error && error->kind() == Error::Kind::Input)
        throw Error(*error);
    if (error)
        throw Error(error->kind(), fmt::format("{}: {}", pass.label, error->what()), pass.pass.origin);
}

void Runner::remember(const Error& error)
{
    _failure = error;
    if (error.kind() == Error::Kind::Input)
        return;
    _plan.reset();
    std::fill(_callbackStates.begin(), _callbackStates.end(), nullptr);
    _resources.reset();
    _slots.disconnect();
}

Format Runner::displayFormat() const
{
    return _program->display ? _shapes[*_program->display].format : Format{};
}

} // namespace osgCuda::detail
