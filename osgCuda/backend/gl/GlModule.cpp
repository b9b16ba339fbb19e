#include "backend/gl/GlModule.h"

#include "backend/Precompiled.h"
#include "backend/gl/Storage.h"
#include "base/Errors.h"
#include "ptx/Printf.h"

#include <cstring>

namespace osgCuda::detail {
namespace {

/// The GlAllocation or GlArray whose address an argument starts with.
template <class Object> const Object& objectIn(const void* argument)
{
    const void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), argument, sizeof address);
    return *static_cast<const Object*>(address);
}

ptx::Report& reportIn(const gl::Buffer& buffer)
{
    return *static_cast<ptx::Report*>(buffer.mapped());
}

} // namespace

GlModule::GlModule(ShaderContext& context, Device& device, const Binary& binary, const KernelSource& source)
    : _context(context), _ptx(readPtx(binary, source, "gl")), _variables(device.allocate(_ptx.variableBytes)),
      _addresses(addressesOfConstants(_ptx, binary))
{
    for (std::size_t i = 0; i < binary.kernels.size(); ++i) {
        const ptx::Function& kernel = *_kernels.emplace_back(&_ptx.functions.at(binary.kernels[i]));
        KernelFacts& facts = _facts.emplace_back();
        facts.hasEffects = binary.hasEffects;
        facts.maxThreads = static_cast<unsigned>(std::min<std::size_t>(kernel.maxThreads, facts.maxThreads));
        if (!source.precompiled)
            facts.signature = parseSignature(binary.signatures[i]);
        for (std::size_t j = 0; source.precompiled && j < kernel.parameters.size(); ++j)
            facts.signature.emplace_back().bytes = kernel.frame[kernel.parameters[j]].bytes;
    }
    std::string content(_ptx.variableBytes, '\0');
    for (const auto& [offset, bytes] : _ptx.initialValues)
        content.replace(offset, bytes.size(), bytes);
    device.upload(_variables, content.data());
    for (const std::string& name : binary.constants)
        _constants.push_back({_variables.allocation, _ptx.variables.at(name).offset, _ptx.variables.at(name).bytes});
}

bool GlModule::prepare(const Program& program, const Launch& launch, bool wait)
{
    const Call& pass = program.calls[launch.call];
    const ptx::Function& kernel = *_kernels[pass.kernel];
    Translation translation = describeCall(program, pass, launch, kernel, _addresses);
    Prepared& call = _calls[launch.call];
    if (call.kernel != &kernel || !(call.translation.specialization == translation.specialization)) {
        ptx::Shader shader = translateCall(pass, _ptx, kernel, translation, _context.target);

        auto compiled =
            _context.programs.share(shader.glsl, [&] { return std::make_shared<gl::ComputeProgram>(shader.glsl); });
        auto report = std::make_unique<gl::Buffer>(
            sizeof(ptx::Report) + sizeof(ptx::Report::Line) * (shader.prints ? ptx::Report::maxLines : 1),
            gl::Buffer::Place::Host);

        call = {&kernel, {}, std::move(shader), std::move(compiled), std::move(report), {}};
    }
    call.translation = std::move(translation);
    reportIn(*call.report) = {};
    call.hasWarned = {};
    if (!wait && call.program->isCompiling())
        return false;
    if (const std::optional<std::string> error = call.program->error())
        refuse(pass.pass.origin, "{}: the gl backend cannot run it, since GL refuses its shader: {}", pass.label,
               *error);
    return true;
}

void GlModule::setUniforms(Prepared& call, const Launch& launch, void** arguments) const
{
    const ptx::Specialization& fixed = call.translation.specialization;
    call.uniforms.resize(ptx::uniformRows(fixed) + 1);
    call.uniforms[ptx::GridRow] = {launch.grid[0], launch.grid[1], launch.grid[2], ptx::opaqueBound};
    gl::Dispatch::Row* row = &call.uniforms[ptx::FirstResourceRow];
    for (std::size_t i = 0; i < fixed.resources.size(); ++i, ++row) {
        const void* argument = launch.arguments[call.translation.arguments[i]].in(arguments);
        if (fixed.resources[i].kind == ptx::Resource::Buffer || fixed.resources[i].isTable) {
            *row = {static_cast<unsigned>(objectIn<GlAllocation>(argument).bytes)};
        } else {
            const Shape& shape = objectIn<GlArray>(argument).shape();
            *row = {static_cast<unsigned>(shape.width), static_cast<unsigned>(shape.height),
                    static_cast<unsigned>(shape.depth)};
        }
    }
    auto* bytes = reinterpret_cast<std::uint8_t*>(row);
    for (std::size_t i = 0; i < call.kernel->parameters.size(); ++i) {
        const ptx::Variable& parameter = call.kernel->frame[call.kernel->parameters[i]];
        std::memcpy(bytes + parameter.offset, arguments[i], std::min(parameter.bytes, launch.slots[i].bytes));
    }
    for (std::size_t i = 0; i < fixed.arguments.size(); ++i)
        bytes[i] = fixed.arguments[i].value_or(bytes[i]);
}

void GlModule::launch(std::size_t /*kernel*/, const Launch& launch, std::size_t /*sharedBytes*/, void** arguments)
{
    Prepared& call = _calls.at(launch.call);
    const auto argumentOf = [&](unsigned region) {
        return launch.arguments[call.translation.arguments[region - ptx::FirstResource]].in(arguments);
    };
    gl::Dispatch dispatch(*call.program);
    for (const unsigned region : call.shader.buffers)
        dispatch.addBuffer(region == ptx::ReportRegion     ? call.report->name()
                           : region == ptx::VariableRegion ? bufferOf(_variables).name()
                                                           : objectIn<GlAllocation>(argumentOf(region)).buffer.name());
    for (const unsigned region : call.shader.textures)
        dispatch.addTexture(objectIn<GlArray>(argumentOf(region)).image(), _context.sampler);
    for (const unsigned region : call.shader.surfaces)
        dispatch.addRawImage(objectIn<GlArray>(argumentOf(region)).image());

    setUniforms(call, launch, arguments);
    constexpr unsigned widest = 65535; // What every GL takes.
    for (unsigned first = 0; first < launch.grid[0]; first += widest) {
        call.uniforms[ptx::FirstBlockRow] = {first};
        gl::Dispatch::setUniforms(call.uniforms.data(), call.uniforms.size() - 1);
        gl::Dispatch::run(std::min(launch.grid[0] - first, widest), launch.grid[1], launch.grid[2]);
    }
    if (call.shader.prints)
        print(call);
}

void GlModule::print(const Prepared& call) const
{
    gl::finish();
    ptx::Report& report = reportIn(*call.report);
    const std::size_t count = std::exchange(report.lines, 0);
    const auto* lines = reinterpret_cast<const ptx::Report::Line*>(&report + 1);
    for (std::size_t i = 0; i < std::min(count, ptx::Report::maxLines); ++i)
        fmt::print("{}", ptx::formatLine(_ptx, lines[i]));
    if (count > ptx::Report::maxLines)
        fmt::print("(osgCuda: {} more calls of printf are left out)\n", count - ptx::Report::maxLines);
}

std::vector<std::string> GlModule::findings(const Launch& launch)
{
    Prepared& call = _calls.at(launch.call);
    return findingsIn(reportIn(*call.report), call.hasWarned, [&](const ptx::Report::Event& event) {
        gl::finish(); // The rest of the event follows its site.
        return describeEvent(_ptx, call.translation, call.shader, event);
    });
}

} // namespace osgCuda::detail
