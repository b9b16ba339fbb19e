#include "program/MakeProgram.h"

#include "base/Errors.h"
#include "program/FilterSettings.h"
#include "program/KernelEntries.h"
#include "program/PixelPass.h"

#include <algorithm>
#include <array>

namespace osgCuda::detail {
namespace {

Operand resolveResource(const Program& program, const std::string& name, const Origin& origin)
{
    Operand operand = program.resolve(name, origin);
    if (!operand.is<ResourceId>() || !operand.prefix.empty())
        refuse(origin, "'{}' is no image or buffer", name);
    return operand;
}

void resolveOperands(Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    for (std::size_t i = 0; call.isCallback() && i < pass.args.size(); ++i)
        call.addArgument(program.resolve(pass.args[i], originOf(pass, fmt::format("args.{}", i))));

    for (const std::string& name : pass.outputs) {
        const Operand output = resolveResource(program, name, originOf(pass, "output"));
        if (!call.takes(output) && !call.isCallback())
            refuse(output.origin, "{} lists '{}' as output, but its args do not pass it", call.label, name);
        if (!call.takes(output))
            call.addArgument(output);
        call.addOutput(output, Access::Write);
    }
    if (!pass.over.empty()) {
        call.over = program.resolve(pass.over, originOf(pass, "over"));
        const auto* property = call.over->as<Operand::Property>();
        if (!call.over->is<ResourceId>() && (property == nullptr || property->kind != Operand::Property::Count))
            refuse(call.over->origin, "over takes an image, a buffer or NAME.count, not '{}'", pass.over);
    }
    for (const std::string& entry : pass.grid)
        call.grid.push_back(program.resolve(entry, originOf(pass, "grid")));
}

void addCall(Program& program, const Pass::Spec& pass, KernelFiles& files)
{
    using PassKind = Pass::Spec::Kind;
    Call call;
    call.pass = pass;
    call.number = program.calls.size();
    const std::array<std::string, 4> names{pass.kernel, "pixel", pass.filter, "callback"};
    call.label = fmt::format("pass {} ({})", call.number + 1, names.at(static_cast<std::size_t>(pass.kind)));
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
    if (resource.isImported() ||
        std::visit([](const auto& d) { return d.spec.data || d.spec.initial; }, resource.description))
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
    std::string name = "scene";
    for (const Call& call : program.calls)
        for (const Operand& output : call.outputs)
            name = program.imageOf(output) != nullptr ? output.name : name;
    name = pipeline.display.empty() ? name : pipeline.display;
    const std::optional<Operand> other = program.find(instead);
    Operand shown = program.resolve(other && program.imageOf(*other) != nullptr ? instead : name, pipeline.origin);
    if (program.imageOf(shown) == nullptr)
        refuse(pipeline.origin, "display names '{}', which is no image", shown.name);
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
    if (lifetime == Lifetime::Transient && code.empty()) {
        program.display = shown.resource();
        return;
    }

    // A copy, of what is in another texture or must outlive this one: OSG may release it at any time.
    ImageDescription copy;
    Pass pass = filter("resize", pipeline.origin).input(shown.name);
    if (!code.empty()) {
        copy.format = Format{};
        pass = osgCuda::pixel(code, pipeline.origin);
    } else if (bound) {
        copy.format =
            Format{Element::Float, shown.name == "depth" || shown.name == "stencil" ? Layout::R : Layout::RGBA};
        pass = osgCuda::pixel(shown.name == "stencil" ? "stencil / 255" : shown.name, pipeline.origin);
    }
    program.display = program.add(displayCopy, Lifetime::Transient, copy).resource();
    addCall(program, pass.output(displayCopy).spec(), files);
    program.calls.back().label = "display";
}

bool evolves(const Program& program, const Call& call)
{
    const auto persists = [&](const Operand& output) {
        return std::visit([](const auto& d) { return d.spec.persistent; }, program[output.resource()].description);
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

} // namespace

Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files)
{
    Program program;
    program.checks = environment.checks;
    program.revision = files.revision;
    constexpr std::size_t most = 1024;
    if (pipeline.passes.size() > most)
        refuse(pipeline.passes[most].spec().origin, "a pipeline has at most {} passes", most);
    if (pipeline.images.size() > most || pipeline.buffers.size() > most || pipeline.parameters.size() > most)
        refuse({pipeline.origin.file, 0}, "a pipeline declares at most {} each of images, buffers and parameters",
               most);
    program.sceneFormat = parseSceneFormat(pipeline.scene.format, pipeline.scene.origin);
    declareNames(program, pipeline, environment);
    for (const Pass& pass : pipeline.passes)
        addCall(program, pass.spec(), files);
    if (environment.displays) {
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
    for (const std::string& name : environment.results) {
        const Operand result = name == displayResult ? shownImage(program, pipeline, "")
                                                     : resolveResource(program, name, {pipeline.origin.file, 0});
        program.results.push_back({name, result.resource()});
    }
    program.markUse();
    return program;
}

} // namespace osgCuda::detail
