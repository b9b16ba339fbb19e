#include "program/MakeProgram.h"

#include "base/Errors.h"
#include "program/Cameras.h"
#include "program/Control.h"
#include "program/Draws.h"
#include "program/FilterSettings.h"
#include "program/KernelEntries.h"
#include "program/Nesting.h"
#include "program/PixelPass.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

void resolveOperands(Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    for (std::size_t i = 0; call.isCallback() && i < pass.args.size(); ++i)
        call.addArgument(program.resolve(pass.args[i], originOf(pass, fmt::format("args.{}", i)), call.scope));

    for (const std::string& name : pass.outputs) {
        const Operand output = program.resolveResource(name, originOf(pass, "output"), call.scope);
        if (!call.takes(output) && !call.isCallback())
            refuse(output.origin, "{} lists '{}' as output, but its args do not pass it", call.label, name);
        if (!call.takes(output))
            call.addArgument(output);
        call.addOutput(output, Access::Write);
    }
    if (!pass.over.empty()) {
        call.over = program.resolve(pass.over, originOf(pass, "over"), call.scope);
        const auto* property = call.over->as<Operand::Property>();
        if (!call.over->is<ResourceId>() && (property == nullptr || property->kind != Operand::Property::Count))
            refuse(call.over->origin, "over takes an image, a buffer or NAME.count, not '{}'", pass.over);
    }
    for (const std::string& entry : pass.grid)
        call.grid.push_back(program.resolve(entry, originOf(pass, "grid"), call.scope));
}

void addCall(Program& program, Call call, KernelFiles& files)
{
    using PassKind = Pass::Spec::Kind;
    const Pass::Spec& pass = call.pass;
    if (pass.kind != PassKind::Filter && (!pass.input.empty() || !pass.settings.empty()))
        refuse(pass.origin, "{} is no filter, and so takes no input or settings", call.label);
    if (call.isCallback() && !pass.callback)
        refuse(pass.origin, "{} has no function", call.label);
    if (call.isCallback() && !(pass.over.empty() && pass.block.empty() && pass.grid.empty() && pass.sharedBytes == 0 &&
                               pass.constants.empty() && pass.defines.empty() && pass.includeDirs.empty()))
        refuse(pass.origin, "{} compiles and launches nothing, and takes only args, outputs and textures", call.label);

    if (pass.kind == PassKind::Kernel) {
        addSource(program, call, files);
        resolveEntries(call, program);
    }
    if (pass.kind == PassKind::Pixel)
        resolvePixelPass(call, program);
    else if (pass.kind == PassKind::Filter)
        resolveFilter(call, program);
    else
        resolveOperands(call, program);
    program.calls.push_back(std::move(call));
}

/// Refuses to read what can only be the zeros that nobody asked for: mostly a forgotten output or setTexture.
void checkHasContent(const Program& program, const Operand& operand, std::size_t reader)
{
    if (!operand.is<ResourceId>())
        return;
    const Resource& resource = program[operand.resource()];
    if (resource.hasContent() || program.isSwapped(resource.id))
        return;
    // An iteration reads what the one before wrote.
    for (auto block = reader < program.calls.size() ? program.calls[reader].block : std::nullopt; block;
         block = program.blocks[*block].parent)
        if (program.blocks[*block].repeat && program.blocks[*block].written.count(resource.id) > 0)
            return;
    for (std::size_t i = 0; i < program.calls.size() && (resource.lifetime == Lifetime::Persistent || i <= reader); ++i)
        if (program.calls[i].writes(resource.id))
            return;
    refuse(operand.origin,
           "'{}' is read, but no earlier pass lists it as output, and it has no texture, file or initial value",
           operand.name);
}

Operand shownImage(const Program& program, const Pipeline& pipeline, const std::string& instead)
{
    const std::string name = !pipeline.display.empty() ? pipeline.display
                             : program.lastImage       ? program[*program.lastImage].name
                                                       : "scene";
    const std::optional<Operand> other = program.find(instead);
    Operand shown = program.resolve(
        other && program.imageOf(*other) != nullptr && program.imageOf(*other)->kind == ImageKind::Flat ? instead
                                                                                                        : name,
        pipeline.origin);
    if (program.imageOf(shown) == nullptr)
        refuse(pipeline.origin, "display names '{}', which is no image", shown.name);
    program.requireFlat(shown, "display");
    checkHasContent(program, shown, program.calls.size());
    return shown;
}

void chooseDisplay(Program& program, const Operand& shown, const std::string& code, const Pipeline& pipeline,
                   KernelFiles& files)
{
    const Lifetime lifetime = program[shown.resource()].lifetime;
    const bool bound = lifetime == Lifetime::Imported;
    if (bound && shown.name == "scene" && code.empty())
        return;
    if (lifetime == Lifetime::Transient && code.empty() && !program.isSwapped(shown.resource())) {
        program.display = shown.resource();
        return;
    }

    // A copy, of what is in another texture or must outlive this one: OSG may release it at any time.
    ImageDescription copy;
    Pass pass = filter("resize", pipeline.origin).input(shown.name);
    if (!code.empty()) {
        copy.format = Format{};
        pass = osgCuda::pixel(code, pipeline.origin);
    } else if (bound && !program.isCameraOutput(shown.resource())) {
        copy.format =
            Format{Element::Float, shown.name == "depth" || shown.name == "stencil" ? Layout::R : Layout::RGBA};
        pass = osgCuda::pixel(shown.name == "stencil" ? "stencil / 255" : shown.name, pipeline.origin);
    }
    program.display = program.add(displayCopy, Lifetime::Transient, copy).resource();
    Call call;
    call.pass = pass.output(displayCopy).spec();
    call.label = "display";
    call.number = program.calls.size();
    call.place = std::to_string(pipeline.passes.size() + 1);
    program.order.push_back({Position::Pass, call.number});
    addCall(program, std::move(call), files);
}

bool evolves(const Program& program, const Call& call)
{
    for (auto block = call.block; block; block = program.blocks[*block].parent)
        if (program.blocks[*block].once)
            return false;
    const auto persists = [&](const Operand& output) {
        const Resource& resource = program[output.resource()];
        return resource.lifetime == Lifetime::Persistent || program.isSwapped(resource.id) ||
               (resource.isImported() && resource.buffer() != nullptr) ||
               std::visit([](const auto& d) { return d.spec.persistent; }, resource.description);
    };
    return std::any_of(call.outputs.begin(), call.outputs.end(), persists) ||
           std::any_of(call.args.begin(), call.args.end(),
                       [](const Operand& arg) { return arg.is<Operand::FrameValue>(); });
}

/// As far as is known before it is compiled. A kernel can leave things in its file's variables for another.
bool hasEffects(const Program& program, const Call& call)
{
    const auto isPointer = [&](const Operand& arg) {
        const auto* parameter = arg.as<Operand::Parameter>();
        return parameter != nullptr && program.parameters[parameter->index].size == 0;
    };
    const auto sharesFile = [&](const Call& other) {
        return &other != &call && call.pass.kind == Pass::Spec::Kind::Kernel && other.pass.kind == call.pass.kind &&
               other.source == call.source;
    };
    return call.isCallback() || call.outputs.empty() || std::any_of(call.args.begin(), call.args.end(), isPointer) ||
           std::any_of(program.calls.begin(), program.calls.end(), sharesFile);
}

void addResults(Program& program, const Pipeline& pipeline, const Environment& environment)
{
    const Origin origin{pipeline.origin.file, 0};
    for (const std::string& name : environment.results) {
        if (const std::string image = name.substr(0, name.rfind('.'));
            name == image + ".camera" && !program.find(name)) {
            program.cameraResults.push_back({image, imageForCameraResult(program, image, origin)});
            continue;
        }
        const Operand result =
            name == displayResult ? shownImage(program, pipeline, "") : program.resolveResource(name, origin);
        program.results.push_back({name, result.resource()});
        if (const BufferDescription* buffer = program.bufferOf(result); buffer != nullptr && buffer->length)
            program.results.push_back({lengthResult + name, *buffer->length});
    }
    for (const std::string& name : environment.exports)
        if (const std::optional<Operand> found = program.find(name); found && found->is<ResourceId>())
            program.exports.push_back({name, found->resource()});
}

void refuseSizeCycles(const Program& program)
{
    std::set<std::pair<ResourceId, std::size_t>> done;
    std::set<std::pair<ResourceId, std::size_t>> open;
    const std::function<void(ResourceId, std::size_t)> visit = [&](ResourceId id, std::size_t side) {
        const std::optional<Operand> size = sizesOf(program[id]).at(side);
        if (!size || !size->is<Operand::Property>() || done.count({id, side}) > 0)
            return;
        if (!open.insert({id, side}).second)
            refuse(program[id].origin(), "the size of '{}' follows itself, by way of '{}'", program[id].name,
                   size->name);
        const auto [of, kind] = *size->as<Operand::Property>();
        for (std::size_t other = 0; other < 3; ++other)
            if (kind == Operand::Property::Count ||
                other == (kind == Operand::Property::Pitch ? 0 : static_cast<std::size_t>(kind)))
                visit(of, other);
        done.insert({id, side});
    };
    for (const Resource& resource : program.resources)
        for (std::size_t side = 0; side < 3; ++side)
            visit(resource.id, side);
}

void resolveCalls(Program& program, std::vector<Call> calls, const Pipeline& pipeline, const Environment& environment,
                  KernelFiles& files)
{
    for (Call& call : calls)
        addCall(program, std::move(call), files);
    closeBlocks(program);
    if (environment.displays) {
        splitAtScene(program);
        const Operand shown = shownImage(program, pipeline, environment.shown);
        const bool isProbed = shown.name == environment.shown;
        if (isProbed)
            program.results.push_back({probeResult, shown.resource()});
        chooseDisplay(program, shown, isProbed ? environment.shownAs : "", pipeline, files);
    }

    for (Call& call : program.calls) {
        for (const Operand& arg : call.args)
            checkHasContent(program, arg, call.number);
        for (const auto& constant : call.constants)
            checkHasContent(program, constant.second, call.number);
        program.evolves = program.evolves || evolves(program, call);
        call.hasEffects = hasEffects(program, call);
    }
    for (const Program::Draw& draw : program.draws)
        for (const ResourceId id : resourcesOf(draw, program))
            checkHasContent(program, {id, program[id].name, {}, draw.spec.origin}, program.calls.size());
}

} // namespace

void checkValues(const Program& program, const std::vector<Value>& parameters)
{
    checkSettings(program, parameters);
    checkRepeats(program, parameters);
    checkPointSizes(program, parameters);
    withNumbers(program.viewpoint, program.sceneOrigin, program, parameters);
    for (const Program::Camera& camera : program.cameras)
        withNumbers(camera.spec.viewpoint, camera.spec.origin, program, parameters);
}

Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files)
{
    Program program;
    program.checks = environment.checks;
    program.revision = files.revision;
    program.sceneFormat = parseSceneFormat(pipeline.scene.format, pipeline.scene.origin);
    std::vector<Call> calls = flatten(program, pipeline, environment);
    program.viewpoint = pipeline.scene.viewpoint;
    program.sceneOrigin = pipeline.scene.origin;
    if (program.viewpoint.follow == "view")
        refuse(program.sceneOrigin, "[scene] is the view, and so cannot follow it");
    resolveViewpoint(program.viewpoint, program.sceneOrigin, program, {});
    if (const std::optional<Error> error = errorOf([&] {
            refuseSizeCycles(program);
            resolveCalls(program, std::move(calls), pipeline, environment, files);
        }))
        throw program.withInclusions(*error);
    addResults(program, pipeline, environment);
    program.markUse();
    markWantedCameras(program);
    program.evolves = program.evolves || program.viewpoint.path.valid() ||
                      std::any_of(program.cameras.begin(), program.cameras.end(), [](const Program::Camera& camera) {
                          return camera.isWanted && camera.spec.viewpoint.path.valid();
                      });
    return program;
}

} // namespace osgCuda::detail
