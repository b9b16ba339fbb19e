// How a runner that is ready runs a frame. Runner.cpp has how it gets ready.
#include "base/Errors.h"
#include "platform/Crash.h"
#include "runtime/Feedback.h"
#include "runtime/Finite.h"
#include "runtime/Runner.h"

namespace osgCuda::detail {

void Runner::execute(const Snapshot& snapshot)
{
    const bool wait = _unprovenFrames > 0 || _setup->settings.waitForKernels || _setup->settings.strict;
    if (_phase != Phase::Late)
        _dt = snapshot.time - std::exchange(_time, snapshot.time).value_or(snapshot.time);
    const Frame frame{snapshot, _planner.program(), *_plan, _bindings, *_resources, _backend.device(), _dt, _flow};

    if (wait) {
        ++counters().waits;
        frame.device.wait(); // An earlier node's fault is none of these passes'.
    }

    _feeds.feed(*_resources);
    _phase == Phase::Late ? _resources->takeLateFeeds() : beginFrame(frame);
    const std::size_t end = runSteps(frame, _phase == Phase::Late ? *_resumeAt : 0, wait);
    _timer.stop(_phase == Phase::Early ? "hand over to draws" : "write-back");
    _canDraw = true;
    _resumeAt = _phase == Phase::Early ? std::optional(end + 1) : std::nullopt;
    if (_phase == Phase::Early)
        return wait ? frame.device.wait() : void();

    _feeds.deliver(frame.program, *_resources);
    if (frame.program.hasResults()) {
        const bool keep = _setup->settings.keepingResults.count(_backend.id()) > 0;
        Download download = _resources->download(snapshot, frame.program.results, keep);
        for (const Program::Result& image : frame.program.cameraResults)
            download.results.cameras[image.name] = frame.cameraOf(image);
        snapshot.feedback->results.push(snapshot.view.get(), std::move(download));
    }
    if (wait)
        frame.device.wait();
    if (std::optional<Timings> timings = _timer.collect())
        snapshot.feedback->status.setTimings(std::move(*timings));
    _unprovenFrames = std::max(_unprovenFrames - 1, 0);
}

void Runner::beginFrame(const Frame& frame)
{
    _resources->beginFrame(*frame.snapshot.values);
    _flow.beginFrame(frame.program, *_resources);
    if (_setup->settings.timing)
        _timer.beginFrame(frame.snapshot.cull.frameNumber);
}

std::size_t Runner::runSteps(const Frame& frame, std::size_t first, bool wait)
{
    using Kind = Plan::Step::Kind;
    const std::vector<Block>& blocks = frame.program.blocks;
    for (std::size_t at = first; at < _plan->steps.size(); ++at) {
        const Plan::Step& step = _plan->steps[at];
        if (step.kind == Kind::Split) {
            if (_phase == Phase::Early)
                return at;
        } else if (step.kind == Kind::Begin) {
            at = _flow.enter(blocks[step.index], step.index, *frame.snapshot.values) ? at : step.jump;
        } else if (step.kind == Kind::Swap) {
            for (const auto& [first, second] : blocks[step.index].swaps)
                _resources->swap(first, second);
        } else if (step.kind != Kind::End) {
            _timer.start();
            step.kind == Kind::Run ? run(frame, step.index, wait) : _resources->perform(step);
        } else if (_flow.repeats(step.index)) {
            at = step.jump;
        } else if (const Block& block = blocks[step.index]; block.passes == 1 || _timer.isFull()) {
            lap(block.label, block.parent.has_value());
        }
    }
    return _plan->steps.size();
}

void Runner::lap(const std::string& label, bool inBlock)
{
    if (!inBlock || !_timer.isFull())
        _timer.stop(label);
}

void Runner::run(const Frame& frame, std::size_t call, bool wait)
{
    const Call& pass = frame.program.calls[call];
    frame.device.beginRange(pass.label);
    runningPass().store(pass.label.c_str(), std::memory_order_relaxed);
    const std::optional<Error> error = errorOf([&] {
        if (pass.isCallback())
            runCallback(frame, call, _callbackStates[pass.number]);
        else
            _launcher.launch(frame, call, _modules[pass.source]);
        if (!pass.block || frame.program.blocks[*pass.block].passes > 1)
            lap(pass.label, pass.block.has_value());
        if (wait)
            frame.device.wait();
        review(frame, call);
    });
    runningPass().store(nullptr, std::memory_order_relaxed);
    frame.device.endRange();
    if (error)
        throw frame.program.withInclusions(
            error->kind() == Error::Kind::Input
                ? *error
                : Error(error->kind(), fmt::format("{}: {}", pass.label, error->what()), pass.pass.origin));
}

void Runner::review(const Frame& frame, std::size_t call) const
{
    const Call& pass = frame.program.calls[call];
    const bool strict = frame.program.checks.strict;
    if (!pass.isCallback())
        for (const std::string& warning : _modules[pass.source].findings(frame.plan.launches[call])) {
            if (strict)
                fail("{}", warning);
            frame.snapshot.feedback->status.warn(fmt::format("{}: {}", pass.label, warning));
        }
    if (strict)
        requireFinite(frame, call);
}

} // namespace osgCuda::detail
