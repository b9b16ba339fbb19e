#include "plan/Plan.h"

#include "plan/Arguments.h"
#include "plan/LaunchSize.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;
using Kind = Operand::Kind;
using Step = Plan::Step;

/// Follows where each image is valid through the frame, and inserts the resets and copies that it needs.
class Scheduler
{
public:
    Scheduler(const Program& program, Plan& plan) : _program(program), _plan(plan), _valid(plan.images.size()) {}

    void schedule()
    {
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
            if (!_program.calls[i].dropped)
                chooseStorage(_plan.launches[i]);
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
            if (!_program.calls[i].dropped)
                run(i);
        for (std::size_t i = 0; i < _plan.images.size(); ++i)
            if (_program.images[i].used)
                finish(i);
    }

private:
    struct Valid
    {
        bool inArray = false;
        bool inMemory = false;

        bool& in(Storage storage) { return storage == Storage::Array ? inArray : inMemory; }
    };

    void chooseStorage(const Launch& launch)
    {
        for (const Argument& argument : launch.arguments)
            if (argument.entry.kind == Kind::Image) {
                Plan::Image& image = _plan.images[argument.entry.index];
                if (!image.inArray && !image.inMemory && !image.inTexture)
                    image.home = argument.storage();
                (argument.storage() == Storage::Array ? image.inArray : image.inMemory) = true;
            }
    }

    void bringBuffer(const Program::Call& call, const Operand& entry)
    {
        if (entry.kind == Kind::Buffer && _buffersSeen.insert(entry.index).second && !call.replaces(entry) &&
            !_program.buffers[entry.index].spec.persistent && _program.isWritten(entry))
            _plan.steps.push_back({Step::Kind::ResetBuffer, entry.index});
    }

    void bring(std::size_t index, Storage storage)
    {
        Plan::Image& image = _plan.images[index];
        Valid& valid = _valid[index];
        if (!valid.inArray && !valid.inMemory) {
            const bool reset =
                image.written && !_program.images[index].bound && !_program.images[index].spec.persistent;
            if (reset)
                _plan.steps.push_back({Step::Kind::ResetImage, index});
            image.contentMatters = !reset;
            valid.in(image.home) = true;
        }
        if (!valid.in(storage))
            _plan.steps.push_back({storage == Storage::Array ? Step::Kind::ToArray : Step::Kind::ToMemory, index});
        valid.in(storage) = true;
    }

    void run(std::size_t index)
    {
        const Program::Call& call = _program.calls[index];
        for (const Operand& entry : call.args)
            bringBuffer(call, entry);
        for (const auto& constant : call.constants)
            bringBuffer(call, constant.second);
        for (const Argument& argument : _plan.launches[index].arguments)
            if (argument.entry.kind == Kind::Image && !call.replaces(argument.entry))
                bring(argument.entry.index, argument.storage());
        _plan.steps.push_back({Step::Kind::Run, index});
        for (const Argument& argument : _plan.launches[index].arguments)
            if (argument.entry.kind == Kind::Image && call.writes(argument.entry)) {
                _valid[argument.entry.index] = {};
                _valid[argument.entry.index].in(argument.storage()) = true;
            }
    }

    void finish(std::size_t index)
    {
        Plan::Image& image = _plan.images[index];
        Valid& valid = _valid[index];
        image.inArray = image.inArray || image.home == Storage::Array;
        if (image.inTexture || _program.images[index].spec.persistent || (!valid.inArray && !valid.inMemory))
            bring(index, image.home);
        image.last = valid.inMemory ? Storage::Memory : Storage::Array;
    }

    const Program& _program;
    Plan& _plan;
    std::vector<Valid> _valid;
    std::set<std::size_t> _buffersSeen;
};

/// Lets an image that lives for part of a frame take the storage of one that is done with it.
void shareStorage(const Program& program, Plan& plan)
{
    std::vector<std::size_t> order; // By first use.
    std::map<std::size_t, std::pair<std::size_t, std::size_t>> lives;
    const auto touch = [&](std::size_t image, std::size_t step) {
        if (lives.try_emplace(image, step, step).second)
            order.push_back(image);
        lives[image].second = step;
    };
    for (std::size_t i = 0; i < plan.steps.size(); ++i)
        if (const Step& step = plan.steps[i]; step.kind == Step::Kind::Run) {
            for (const Argument& argument : plan.launches[step.index].arguments)
                if (argument.entry.kind == Kind::Image)
                    touch(argument.entry.index, i);
        } else if (step.kind != Step::Kind::ResetBuffer) {
            touch(step.index, i);
        }
    for (const Operand& result : program.results)
        if (result.kind == Kind::Image)
            touch(result.index, plan.steps.size());

    std::vector<std::size_t> owners;
    for (const std::size_t index : order) {
        Plan::Image& image = plan.images[index];
        if (image.inTexture || image.contentMatters || program.images[index].spec.persistent)
            continue;
        const auto owner = std::find_if(owners.begin(), owners.end(), [&](std::size_t other) {
            return plan.images[other].shape == image.shape && lives[other].second < lives[index].first;
        });
        if (owner == owners.end()) {
            owners.push_back(index);
            continue;
        }
        image.borrowsFrom = *owner;
        lives[*owner].second = lives[index].second;
        plan.images[*owner].inArray = plan.images[*owner].inArray || image.inArray;
        plan.images[*owner].inMemory = plan.images[*owner].inMemory || image.inMemory;
    }
}

} // namespace

std::optional<double> fixedNumber(const Operand& entry, const Program& program, const Plan& plan)
{
    const auto shape = [&]() -> const Shape& { return plan.images[entry.index].shape; };
    switch (entry.kind) {
    case Kind::Literal: return entry.literal;
    case Kind::Width: return shape().width;
    case Kind::Height: return shape().height;
    case Kind::Pitch: return static_cast<double>(shape().pitch());
    case Kind::PixelCount: return static_cast<double>(shape().width) * shape().height;
    case Kind::ElementCount: return static_cast<double>(program.buffers[entry.index].count);
    default: return std::nullopt;
    }
}

Plan makePlan(const Program& program, const std::vector<Shape>& shapes, const std::vector<KernelFacts>& kernels,
              bool onCpu)
{
    Plan plan;
    for (std::size_t i = 0; i < program.images.size(); ++i) {
        Plan::Image& image = plan.images.emplace_back();
        image.shape = shapes[i];
        image.inTexture = program.images[i].used && (program.images[i].bound || program.display == i);
        image.written = program.isWritten(program.imageEntry(i));
    }
    for (std::size_t i = 0; i < program.calls.size(); ++i) {
        const Program::Call& call = program.calls[i];
        Launch launch;
        launch.arguments = bindArguments(program, plan, call, kernels[i], onCpu);
        const auto isRaw = [](const Argument& a) {
            return a.form == Form::Surface || a.type.kind == TypeKind::Pointer;
        };
        launch.raw = call.isCallback() || std::any_of(launch.arguments.begin(), launch.arguments.end(), isRaw);
        if (!call.isCallback())
            chooseLaunchSize(launch, program, plan, call, kernels[i]);
        plan.launches.push_back(std::move(launch));
    }
    Scheduler(program, plan).schedule();
    shareStorage(program, plan);
    return plan;
}

} // namespace osgCuda::detail
