#include "backend/gl/Translation.h"

#include "backend/Precompiled.h"
#include "backend/gl/GlBackend.h"
#include "base/Errors.h"

#include <algorithm>
#include <cstring>

namespace osgCuda::detail {
namespace {

ptx::Resource resourceFor(const Program& program, const Call& call, const Argument& argument)
{
    using Form = Argument::Form;
    const Resource& resource = program[argument.operand.resource()];
    if (argument.form == Form::Memory) {
        ptx::Resource buffer{ptx::Resource::Buffer, resource.name};
        buffer.reportsWrites = program.checks.on && !call.writes(resource.id);
        return buffer;
    }
    const Format format = argument.form == Form::Table ? argument.format : resource.image()->shape.format;
    if (argument.form == Form::Output || argument.form == Form::Surface)
        return {ptx::Resource::Surface, resource.name, format};
    if (argument.form == Form::Input)
        return {ptx::Resource::Texture,     resource.name, format,
                !isInteger(format.element), false,         resource.image()->kind == ImageKind::Cube};
    const Sampling& sampling = argument.sampling;
    return {ptx::Resource::Texture,
            resource.name,
            format,
            sampling.normalizedRead,
            sampling.linearFilter,
            sampling.normalizedCoordinates,
            static_cast<ptx::Resource::Wrap>(sampling.wrap),
            false,
            argument.form == Form::Table};
}

} // namespace

void declineCudaObjects(const Call& call, const Launch& launch)
{
    if (call.isCallback())
        refuse(call.pass.origin, "{}: the gl backend cannot run a callback; use the cuda or cuda-copy backend",
               call.label);
    for (const Argument& argument : launch.arguments)
        if (argument.form == Argument::Form::Pointer)
            refuse(argument.operand.origin, "{}: the gl backend cannot use '{}', which points to CUDA's memory",
                   call.label, argument.operand.name);
}

std::vector<ptx::Bits> addressesOfConstants(const ptx::Module& module, const Binary& binary)
{
    std::vector<ptx::Bits> addresses;
    addresses.reserve(binary.constants.size());
    for (const std::string& name : binary.constants)
        addresses.push_back(ptx::baseOf(ptx::VariableRegion) + module.variables.at(name).offset);
    return addresses;
}

Translation describeCall(const Program& program, const Call& call, const Launch& launch, const ptx::Function& kernel,
                         const std::vector<ptx::Bits>& constants)
{
    Translation translation{{launch.block, call.pass.sharedBytes}, {}, {}};
    translation.specialization.timeLimit = program.sources[call.source].checked ? program.checks.timeLimit : 0;
    translation.specialization.wrapsAround = !program.sources[call.source].checked;
    std::vector<ptx::Resource>& resources = translation.specialization.resources;
    auto& known = translation.specialization.arguments;
    const bool hasMatrix = std::any_of(launch.arguments.begin(), launch.arguments.end(),
                                       [](const Argument& argument) { return argument.type.kind == TypeKind::Matrix; });
    for (const std::size_t parameter : kernel.parameters)
        known.resize(kernel.frame[parameter].offset + kernel.frame[parameter].bytes);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const Argument& argument = launch.arguments[i];
        const std::optional<std::size_t> constant = launch.slots[argument.slot].constant;
        if (!argument.leadsToResource() || (!constant && argument.slot >= kernel.parameters.size()))
            continue;
        ptx::Resource resource = resourceFor(program, call, argument);
        if (argument.storage() == Storage::Array)
            resource.imageKind = program.imageOf(argument.operand)->kind;
        const auto index =
            static_cast<unsigned>(std::find(resources.begin(), resources.end(), resource) - resources.begin());
        if (index == resources.size()) {
            resources.push_back(resource);
            translation.arguments.push_back(i);
            translation.bounds.push_back(Bounds::of(program[launch.arguments[i].operand.resource()]));
        }
        if (constant) {
            translation.specialization.constants[constants[*constant] + argument.offset] =
                ptx::baseOf(ptx::FirstResource + index);
            continue;
        }
        // A pointer or handle is just the first member. Sizes stay open, so that a resize compiles nothing.
        const auto bytes = bitCast<std::array<std::uint8_t, sizeof(ImageView)>>(
            ImageView{ptx::baseOf(ptx::FirstResource + index), 0, 0, resource.format, false, resource.imageKind});
        const ptx::Variable& parameter = kernel.frame[kernel.parameters[argument.slot]];
        const bool isView = argument.form == Argument::Form::Input || argument.form == Argument::Form::Output;
        const std::size_t end = isView ? offsetof(ImageView, depth) : sizeof(ptx::Bits);
        for (std::size_t at = 0; at < end && argument.offset + at < parameter.bytes; ++at)
            if (at < offsetof(ImageView, width) ||
                (at >= offsetof(ImageView, format) && !(hasMatrix && at == offsetof(ImageView, zeroToOne))))
                known[parameter.offset + argument.offset + at] = bytes.at(at);
    }
    return translation;
}

std::string describeEvent(const ptx::Module& module, const Translation& translation, const ptx::Shader& shader,
                          const ptx::Report::Event& event)
{
    const ptx::Site& site = shader.sites.at(event.site - 1);
    std::vector<Bounds> all{{},
                            {"shared memory", shader.sharedBytes},
                            {"local memory", shader.localBytes},
                            {"the arguments", translation.specialization.arguments.size()},
                            {"the file's variables", module.variableBytes}};
    all.insert(all.end(), translation.bounds.begin(), translation.bounds.end());
    std::vector<Bounds> bounds;
    bounds.reserve(site.regions.size());
    for (const unsigned region : site.regions)
        bounds.push_back(all.at(region));
    return describeEvent(module, site, event, bounds, translation.specialization.timeLimit);
}

ptx::Shader translateCall(const Call& call, const ptx::Module& module, const ptx::Function& kernel,
                          const Translation& translation, const ptx::Target& target)
{
    try {
        return ptx::translate(module, kernel, translation.specialization, target);
    } catch (const Error& error) {
        refuse(call.pass.origin, "{}: {}", call.label, error.what());
    }
}

void checkTranslation(const Program& program, const Plan& plan, const std::vector<Binary>& binaries)
{
    for (const Launch& launch : plan.launches) {
        const Call& call = program.calls[launch.call];
        declineCudaObjects(call, launch);
        const Binary& binary = binaries[call.source];
        const ptx::Module module = readPtx(binary, program.sources[call.source], "gl");
        const ptx::Function& kernel = module.functions.at(binary.kernels[call.kernel]);
        translateCall(call, module, kernel,
                      describeCall(program, call, launch, kernel, addressesOfConstants(module, binary)), {});
    }
}

} // namespace osgCuda::detail
