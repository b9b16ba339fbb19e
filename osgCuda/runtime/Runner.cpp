#include "runtime/Runner.h"

#include "compute/Counters.h"
#include "pipeline/Errors.h"
#include "runtime/Mailbox.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// A fault that is seen before the unmap leaves GL running; one that comes after it can stall the GPU for seconds.
/// So for this many frames after a change, each pass is waited for.
constexpr int framesToProve = 3;

const Source* findSource(const Snapshot& snapshot, const std::string& name)
{
    for (const Sources* sources : {&snapshot.setup->sources, snapshot.viewSources.get()})
        if (sources != nullptr)
            if (const auto found = sources->find(name); found != sources->end())
                return &found->second;
    return nullptr;
}

bool isWritten(const Program& program, std::size_t image)
{
    const Entry entry = *program.find(program.images[image].name);
    return std::any_of(program.calls.begin(), program.calls.end(),
                       [&](const Program::Call& call) { return call.writes(entry); });
}

/// Whether something changed that a pass with raw access takes.
bool endangers(const Plan& plan, const Values& before, const Values& now)
{
    const auto changed = [&](const Argument& argument) {
        const std::size_t i = argument.entry.index;
        return (argument.entry.kind == Entry::Kind::Parameter && !(before.parameters[i] == now.parameters[i])) ||
               (argument.entry.kind == Entry::Kind::Buffer && before.buffers[i] != now.buffers[i]);
    };
    return std::any_of(plan.launches.begin(), plan.launches.end(), [&](const Launch& launch) {
        return launch.raw && std::any_of(launch.arguments.begin(), launch.arguments.end(), changed);
    });
}

} // namespace

Outcome Runner::run(osg::State& state, const Snapshot& snapshot)
{
    bool changed = snapshot.setup != _setup || snapshot.viewSources != _viewSources;
    if (changed)
        adopt(snapshot);
    const std::pair viewport(snapshot.viewportWidth, snapshot.viewportHeight);
    changed = std::exchange(_viewport, viewport) != viewport || changed;
    const auto startOver = [this] {
        _plan.reset();
        _failure.reset();
    };
    if (changed)
        startOver();
    for (const auto& slot : _slots)
        if (slot && slot->refresh(state, snapshot))
            startOver();

    if (const auto before = std::exchange(_values, snapshot.values); before != _values) {
        if (_failure && _failure->kind() == Error::Kind::Input)
            _failure.reset();
        if (_plan && endangers(*_plan, *before, *_values))
            _unprovenFrames = framesToProve;
    }

    if (_failure)
        throw Error(*_failure);
    // A camera may begin to draw at any frame, so this is no failure to remember.
    for (const Program::Call& call : _setup->program.calls)
        for (const Entry& entry : call.args)
            if (entry.isMatrix())
                recordOf(entry, *_sources[entry.index], snapshot);

    try {
        const osg::GraphicsContext* context = state.getGraphicsContext();
        const bool headless = context != nullptr && context->getTraits() != nullptr && context->getTraits()->pbuffer;
        if (!loadKernels(headless || _setup->settings.waitForCompile))
            return {Outcome::Status::Compiling, {}};
        if (!_plan)
            plan(state, snapshot);
        execute(snapshot);
    } catch (const Error& error) {
        _failure = error;
        if (error.kind() == Error::Kind::Runtime)
            freeEverything();
        throw;
    }
    const std::optional<std::size_t> display = _setup->program.display;
    return {Outcome::Status::Ran, display ? _plan->images[*display].shape.format : Format{}};
}

void Runner::adopt(const Snapshot& snapshot)
{
    const Program& program = snapshot.setup->program;
    _plan.reset();
    if (std::exchange(_revision, program.revision) != program.revision)
        _callbackStates.clear();
    _callbackStates.resize(program.calls.size());
    _setup = nullptr; // If a slot throws, the next frame starts over.
    if (!_compilation || _compilation->sources != program.sources) {
        _modules.clear();
        _compilation = _engine.compile(program.sources);
    }

    // Slots that stay keep their registrations.
    std::vector<std::unique_ptr<TextureSlot>> old = std::exchange(_slots, {});
    _slots.resize(program.images.size());
    _sources.assign(program.images.size(), nullptr);
    for (std::size_t i = 0; i < program.images.size(); ++i) {
        const Program::Image& image = program.images[i];
        _sources[i] = findSource(snapshot, image.name);
        const Source* source = program.display == i ? findSource(snapshot, displaySource)
                               : image.bound        ? _sources[i]
                                                    : nullptr;
        if (source == nullptr || !(image.measured || image.name == "scene"))
            continue;
        const bool written = program.display == i || isWritten(program, i);
        const auto same = std::find_if(old.begin(), old.end(), [&](const auto& slot) {
            return slot && slot->serves(image.name, *source, written);
        });
        _slots[i] = same != old.end() ? std::move(*same)
                                      : std::make_unique<TextureSlot>(image.name, image.spec.origin, *source, written);
    }
    _setup = snapshot.setup;
    _viewSources = snapshot.viewSources;
}

bool Runner::loadKernels(bool wait)
{
    const std::vector<KernelSource>& sources = _setup->program.sources;
    if (_modules.size() == sources.size())
        return true;
    if (!wait && _compilation->binaries.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return false;
    const std::vector<Binary>& binaries = _compilation->binaries.get();
    for (std::size_t i = _modules.size(); i < sources.size(); ++i)
        _modules.push_back(_engine.device().load(binaries[i], sources[i]));
    return true;
}

void Runner::plan(osg::State& state, const Snapshot& snapshot)
{
    const Program& program = _setup->program;
    PlanInputs inputs{{}, {}, snapshot.viewportWidth, snapshot.viewportHeight, _engine.device().isCpu()};
    for (const auto& slot : _slots)
        inputs.textures.push_back(slot ? slot->facts() : TextureFacts{});
    for (const Program::Call& call : program.calls)
        inputs.kernels.push_back(call.isCallback() ? KernelFacts{} : _modules[call.source]->facts(call.kernel));

    _plan = makePlan(program, inputs);
    _unprovenFrames = framesToProve;
    try {
        connect(state);
    } catch (...) {
        _plan.reset();
        throw;
    }
}

void Runner::connect(osg::State& state)
{
    const Program& program = _setup->program;
    std::vector<Link*> linkOfImage(program.images.size());
    std::vector<std::size_t> newLinks;
    _links.clear();
    for (std::size_t i = 0; i < program.images.size(); ++i) {
        const Plan::Image& image = _plan->images[i];
        if (!image.inTexture)
            continue;
        if (_slots[i]->connect(state, _engine.transport(), image.shape))
            newLinks.push_back(i);
        Link& link = _slots[i]->link();
        link.fromGl = program.images[i].bound && image.contentMatters;
        link.toGl = image.written || program.display == i;
        _links.push_back(linkOfImage[i] = &link);
    }

    if (!_resources)
        _resources.emplace(_engine.device());
    _resources->prepare(program, *_plan, linkOfImage);
    for (const std::size_t i : newLinks)
        _resources->forget(i);
}

void Runner::execute(const Snapshot& snapshot)
{
    const auto eachLinkedSlot = [&](void (TextureSlot::*work)()) {
        for (std::size_t i = 0; i < _slots.size(); ++i)
            if (_plan->images[i].inTexture)
                (*_slots[i].*work)();
    };
    const bool wait = _unprovenFrames > 0 || _setup->settings.waitForKernels;
    const Frame frame{snapshot,    *_plan,           _sources,
                      *_resources, _engine.device(), snapshot.time - _time.value_or(snapshot.time)};
    _time = snapshot.time;

    eachLinkedSlot(&TextureSlot::beforeKernels);
    _engine.transport().acquire(_links);
    ++counters().handovers;
    try {
        runSteps(frame, wait);
    } catch (...) {
        _engine.transport().abandon();
        throw;
    }
    _engine.transport().release(_links);
    eachLinkedSlot(&TextureSlot::afterKernels);
    _unprovenFrames = std::max(_unprovenFrames - 1, 0);
}

void Runner::runSteps(const Frame& frame, bool wait)
{
    const Program& program = frame.program();
    _resources->beginFrame(*frame.snapshot.values);
    for (const Plan::Step& step : frame.plan.steps) {
        if (step.kind != Plan::Step::Kind::Run) {
            _resources->perform(step);
            continue;
        }
        const Program::Call& call = program.calls[step.index];
        try {
            if (call.isCallback())
                runCallback(frame, step.index, _callbackStates[step.index]);
            else
                _launcher.launch(frame, step.index, *_modules[call.source]);
            if (wait)
                frame.device.wait();
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Input)
                throw;
            throw Error(error.kind(), text(call.label, ": ", error.what()), call.pass.origin);
        }
    }
    if (!program.results.empty())
        frame.snapshot.mailbox->post(_resources->download(frame.snapshot.frameNumber));
    if (wait)
        frame.device.wait();
}

void Runner::freeEverything()
{
    _plan.reset();
    std::fill(_callbackStates.begin(), _callbackStates.end(), nullptr);
    _resources.reset();
    for (const auto& slot : _slots)
        if (slot)
            slot->disconnect();
}

} // namespace osgCuda::detail
