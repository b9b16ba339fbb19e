#include "pipeline/Plan.h"

#include "pipeline/Arguments.h"
#include "pipeline/Errors.h"
#include "pipeline/Geometry.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;
using Kind = Entry::Kind;
using Step = Plan::Step;

/// The size of `scene`, else of the first texture that a pass uses, else of the viewport; and the format of `scene`.
Shape frameShape(const Program& program, const PlanInputs& inputs)
{
    Shape frame{inputs.viewportWidth, inputs.viewportHeight, program.sceneFormat};
    const auto take = [&](const Entry& entry) {
        if (entry.kind != Kind::Image)
            return false;
        const Program::Image& image = program.images[entry.index];
        const TextureFacts& texture = inputs.textures[entry.index];
        const bool isScene = image.name == "scene";
        if (image.data && isScene) {
            // A picture's missing channels must not limit what passes can write.
            const bool picture =
                image.spec.format.empty() && image.format->layout != Layout::R && image.format->layout != Layout::RG;
            frame = image.data->shape;
            frame.format.layout = picture ? Layout::RGBA : frame.format.layout;
            return true;
        }
        if (!image.bound || texture.width == 0)
            return false;
        frame = {texture.width, texture.height, isScene ? texture.format.value_or(frame.format) : frame.format};
        return true;
    };

    if (const std::optional<Entry> scene = program.find("scene"); scene && take(*scene))
        return frame;
    for (const Program::Call& call : program.calls)
        if (std::any_of(call.args.begin(), call.args.end(), take))
            break;
    return frame;
}

/// What the image says of itself; the rest comes from `like`.
Shape shapeOf(const Program::Image& image, const TextureFacts& texture, const Shape& like)
{
    if (image.data)
        return image.data->shape;
    const Format declared = image.format.value_or(like.format);
    const Format format = image.bound ? texture.format.value_or(declared) : declared;
    if (image.bound && texture.width > 0)
        return {texture.width, texture.height, format};
    if (image.spec.width > 0)
        return {image.spec.width, image.spec.height, format};

    const auto scaled = [&](int side) {
        // The small term keeps 100 * 0.29 from rounding down to 28.
        const double pixels = std::floor(side * image.spec.scale + 1e-9);
        if (pixels > maxImageSide)
            refuse(image.spec.origin, "image '", image.name, "' would be ", pixels, " pixels a side; the limit is ",
                   maxImageSide);
        return std::max(1, static_cast<int>(pixels));
    };
    return {scaled(like.width), scaled(like.height), format};
}

void chooseShapes(Plan& plan, const Program& program, const PlanInputs& inputs)
{
    const Shape frame = frameShape(program, inputs);
    for (std::size_t i = 0; i < program.images.size(); ++i) {
        Plan::Image& image = plan.images.emplace_back();
        image.shape = shapeOf(program.images[i], inputs.textures[i], frame);
        image.inTexture = program.images[i].used && (program.images[i].bound || program.display == i);
    }
    for (const Program::Call& call : program.calls)
        for (const Entry& output : call.outputs) {
            if (output.kind != Kind::Image)
                continue;
            const Program::Image& image = program.images[output.index];
            const TextureFacts& texture = inputs.textures[output.index];
            if (image.bound && !texture.whyReadOnly.empty())
                refuse(output.origin, call.label, " cannot write '", image.name, "': ", texture.whyReadOnly);
            // A texture that lacks a size or format takes it from the input of the first pass that writes it.
            if (const Entry* input = call.firstInput(Kind::Image);
                input != nullptr && image.bound && !plan.images[output.index].written)
                plan.images[output.index].shape = shapeOf(image, texture, plan.images[input->index].shape);
            plan.images[output.index].written = true;
        }
    for (std::size_t i = 0; i < program.images.size(); ++i)
        if (const Program::Image& image = program.images[i];
            image.bound && image.used && !plan.images[i].written &&
            (inputs.textures[i].width == 0 || !inputs.textures[i].format))
            refuse(image.spec.origin, "the texture of '", image.name,
                   "' has no image, size or internal format, and no pass writes it");
}

/// Follows where each image is valid through the frame, and inserts the resets and copies that it needs.
class Scheduler
{
public:
    Scheduler(const Program& program, Plan& plan) : _program(program), _plan(plan), _valid(plan.images.size()) {}

    void schedule()
    {
        for (const Launch& launch : _plan.launches)
            for (const Argument& argument : launch.arguments)
                if (argument.entry.kind == Kind::Image) {
                    Plan::Image& image = _plan.images[argument.entry.index];
                    if (!image.inArray && !image.inMemory && !image.inTexture)
                        image.home = argument.storage();
                    (argument.storage() == Storage::Array ? image.inArray : image.inMemory) = true;
                }
        resetBuffers();
        for (std::size_t i = 0; i < _program.calls.size(); ++i)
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

    void resetBuffers()
    {
        for (std::size_t i = 0; i < _program.buffers.size(); ++i) {
            const Entry buffer = *_program.find(_program.buffers[i].name);
            if (!_program.buffers[i].spec.persistent &&
                std::any_of(_program.calls.begin(), _program.calls.end(),
                            [&](const Program::Call& call) { return call.writes(buffer); }))
                _plan.steps.push_back({Step::Kind::ResetBuffer, i});
        }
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
        for (const Argument& argument : _plan.launches[index].arguments)
            if (argument.entry.kind == Kind::Image && !(call.overwrites && call.writes(argument.entry)))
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
};

} // namespace

std::optional<double> fixedNumber(const Entry& entry, const Program& program, const Plan& plan)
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

Plan makePlan(const Program& program, const PlanInputs& inputs)
{
    Plan plan;
    chooseShapes(plan, program, inputs);
    for (std::size_t i = 0; i < program.calls.size(); ++i) {
        const Program::Call& call = program.calls[i];
        Launch launch;
        launch.arguments = bindArguments(program, plan, call, inputs.kernels[i], inputs.onCpu);
        launch.raw =
            call.isCallback() || std::any_of(launch.arguments.begin(), launch.arguments.end(), [](const Argument& a) {
                return a.form == Form::Surface || a.type.kind == TypeKind::Pointer;
            });
        if (!call.isCallback())
            chooseGeometry(launch, program, plan, call, inputs.kernels[i]);
        plan.launches.push_back(std::move(launch));
    }
    Scheduler(program, plan).schedule();
    return plan;
}

} // namespace osgCuda::detail
