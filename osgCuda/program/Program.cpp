#include "program/Program.h"

#include "base/Errors.h"
#include "program/Declarations.h"
#include "program/FilterSettings.h"
#include "program/KernelFiles.h"
#include "program/PixelPass.h"

#include <algorithm>
#include <array>

namespace osgCuda::detail {
namespace {

using Kind = Operand::Kind;

Operand resolveResource(const Program& program, const std::string& name, const Origin& origin)
{
    Operand entry = program.resolve(name, origin);
    if (!entry.isResource() || !entry.prefix.empty())
        refuse(origin, "'{}' is no image or buffer", name);
    return entry;
}

void resolveEntries(Program::Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    for (std::size_t i = 0; i < pass.args.size(); ++i)
        call.args.push_back(program.resolve(pass.args[i], originOf(pass, fmt::format("args.{}", i))));
    const auto inArgs = [&](const Operand& entry) {
        return std::any_of(call.args.begin(), call.args.end(),
                           [&](const Operand& arg) { return arg.sameTarget(entry); });
    };

    for (const std::string& name : pass.outputs) {
        const Operand& output = call.outputs.emplace_back(resolveResource(program, name, originOf(pass, "output")));
        if (!inArgs(output) && call.isCallback())
            call.args.push_back(output);
        else if (!inArgs(output))
            refuse(output.origin, "{} lists '{}' as output, but its args do not pass it", call.label, name);
    }
    if (!pass.over.empty()) {
        call.over = program.resolve(pass.over, originOf(pass, "over"));
        if (!call.over->isResource() && call.over->kind != Kind::PixelCount && call.over->kind != Kind::ElementCount)
            refuse(call.over->origin, "over takes an image, a buffer or NAME.count, not '{}'", pass.over);
    }
    for (const std::string& entry : pass.grid)
        call.grid.push_back(program.resolve(entry, originOf(pass, "grid")));
}

void addCall(Program& program, const Pass::Spec& pass, KernelFiles& files)
{
    using PassKind = Pass::Spec::Kind;
    Program::Call call;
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

    if (pass.kind == PassKind::Kernel)
        addSource(program, call, files);
    if (pass.kind == PassKind::Pixel)
        resolvePixelPass(call, program);
    else if (pass.kind == PassKind::Filter)
        resolveFilter(call, program);
    else
        resolveEntries(call, program);
    program.calls.push_back(std::move(call));
}

/// Refuses to read what can only be the zeros that nobody asked for: mostly a forgotten output or setTexture.
void checkHasContent(const Program& program, const Operand& entry, std::size_t reader)
{
    if (!entry.isResource())
        return;
    const bool image = entry.kind == Kind::Image;
    const auto given = [](const auto& spec) { return spec.data || spec.initial; };
    if (image ? program.images[entry.index].bound || given(program.images[entry.index].spec)
              : given(program.buffers[entry.index].spec))
        return;
    const bool persistent =
        image ? program.images[entry.index].spec.persistent : program.buffers[entry.index].spec.persistent;
    for (std::size_t i = 0; i < program.calls.size() && (persistent || i <= reader); ++i)
        if (program.calls[i].writes(entry))
            return;
    refuse(entry.origin,
           "'{}' is read, but no earlier pass lists it as output, and it has no texture, file or initial value",
           entry.name);
}

void chooseDisplay(Program& program, const Pipeline& pipeline, const std::string& instead, KernelFiles& files)
{
    std::string name = "scene";
    for (const Program::Call& call : program.calls)
        for (const Operand& output : call.outputs)
            name = output.kind == Kind::Image ? output.name : name;
    name = pipeline.display.empty() ? name : pipeline.display;
    const std::optional<Operand> other = program.find(instead);
    const Operand shown = program.resolve(other && other->kind == Kind::Image ? instead : name, pipeline.origin);
    if (shown.kind != Kind::Image)
        refuse(pipeline.origin, "display names '{}', which is no image", shown.name);
    checkHasContent(program, shown, program.calls.size());
    const bool bound = program.images[shown.index].bound;
    if (bound && shown.name == "scene")
        return;
    if (!bound && !program.images[shown.index].spec.persistent) {
        program.display = shown.index;
        return;
    }

    // A copy, of what is in another texture or must outlive this one: OSG may release it at any time.
    program.display = program.images.size();
    Program::Image& copy = program.images.emplace_back();
    copy.name = displayCopy;
    Pass pass = filter("resize", pipeline.origin).input(shown.name);
    if (bound) {
        copy.format =
            Format{Element::Float, shown.name == "depth" || shown.name == "stencil" ? Layout::R : Layout::RGBA};
        pass = osgCuda::pixel(shown.name == "stencil" ? "stencil / 255" : shown.name, pipeline.origin);
    }
    addCall(program, pass.output(displayCopy).spec(), files);
    program.calls.back().label = "display";
}

bool evolves(const Program& program, const Program::Call& call)
{
    return std::any_of(call.args.begin(), call.args.end(), [&](const Operand& entry) {
        const bool persistent = (entry.kind == Kind::Image && program.images[entry.index].spec.persistent) ||
                                (entry.kind == Kind::Buffer && program.buffers[entry.index].spec.persistent);
        return (persistent && call.writes(entry)) || (entry.kind >= Kind::FrameNumber && entry.kind <= Kind::FrameDt);
    });
}

} // namespace

void markUse(Program& program)
{
    for (Program::Image& image : program.images)
        image.used = false;
    const auto mark = [&](const Operand& entry, bool used) {
        if (entry.kind != Kind::Image && (entry.kind < Kind::Width || entry.kind > Kind::PixelCount))
            return;
        Program::Image& image = program.images[entry.index];
        image.measured = true;
        image.used = image.used || (used && entry.kind == Kind::Image);
    };
    for (const Program::Call& call : program.calls) {
        for (const Operand& entry : call.args)
            mark(entry, !call.dropped);
        for (const Operand& entry : call.grid)
            mark(entry, false);
        if (call.over)
            mark(*call.over, false);
    }
    for (const Operand& result : program.results)
        mark(result, true);
    if (program.display)
        mark(program.imageEntry(*program.display), true);
}

Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files)
{
    Program program;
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
    if (environment.displays)
        chooseDisplay(program, pipeline, environment.shown, files);

    for (const Program::Call& call : program.calls) {
        for (const Operand& entry : call.args)
            checkHasContent(program, entry, call.number);
        for (const auto& constant : call.constants)
            checkHasContent(program, constant.second, call.number);
        program.evolves = program.evolves || evolves(program, call);
    }
    for (const std::string& name : environment.results)
        program.results.push_back(resolveResource(program, name, {pipeline.origin.file, 0}));
    markUse(program);
    return program;
}

} // namespace osgCuda::detail
