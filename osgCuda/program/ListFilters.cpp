#include "program/ListFilters.h"

#include "base/Errors.h"

namespace osgCuda::detail {
namespace {

std::string heldBy(const Operand& operand, const Program& program)
{
    const BufferDescription* buffer = program.bufferOf(operand);
    return buffer != nullptr ? "a buffer of " + typeName(buffer->type) : "no buffer";
}

bool isPlainNumber(const BufferDescription* buffer)
{
    return buffer != nullptr && buffer->type.scalar != Scalar::None && buffer->type.scalar != Scalar::Half;
}

/// The resource that a setting names, or else the input.
Operand namedBy(Call& call, const char* key, const Operand& input, const Program& program)
{
    const auto found = call.pass.settings.find(key);
    if (found == call.pass.settings.end())
        return call.settings[key] = input;
    if (!std::holds_alternative<std::string>(found->second))
        refuse(originOf(call.pass, key), "{}: {} takes a name", call.label, key);
    return call.settings[key] =
               program.resolveResource(std::get<std::string>(found->second), originOf(call.pass, key), call.scope);
}

void resolvePoints(Call& call, const Operand& input, const Program& program)
{
    const ImageDescription* image = program.imageOf(input);
    if (image == nullptr || (image->kind != ImageKind::Flat && image->kind != ImageKind::Cube))
        refuse(input.origin, "{} reads a camera's distance or depth, which '{}' is not", call.label, input.name);
    const Operand camera = namedBy(call, "camera", input, program);
    if (const ImageDescription* seen = program.imageOf(camera);
        seen == nullptr || !seen->hasCamera || seen->kind != image->kind)
        refuse(camera.origin, "{}: no camera renders '{}' as {}; set `camera` to an image that one does", call.label,
               camera.name, kindName(image->kind));
    for (const std::string matrix : {"inverse_projection", "inverse_view"})
        call.addArgument(call.settings[matrix] =
                             program.resolve(camera.local + "." + matrix, camera.origin, call.scope));
}

} // namespace

bool isListFilter(const Pass::Spec& pass)
{
    return pass.kind == Pass::Spec::Kind::Filter &&
           (pass.filter == "points" || pass.filter == "compact" || pass.filter == "scan" || pass.filter == "sort");
}

Pipeline::Buffer defaultListOf(const Pass::Spec& pass, const Program& program, const Scope& scope)
{
    Pipeline::Buffer list;
    list.origin = originOf(pass, "output");
    list.type = "float4";
    list.count = 1;
    list.length = unknownList;
    const std::optional<Operand> input = program.find(pass.input, scope);
    if (!input || !input->is<ResourceId>())
        return list;
    list.count = 0;
    list.countFrom = pass.input + ".count";
    const BufferDescription* from = program.bufferOf(*input);
    if (from != nullptr) {
        list.type = from->type.scalar != Scalar::None ? numberTypeName(from->type) : "struct";
        list.stride = from->type.scalar != Scalar::None ? 0 : from->type.bytes;
    }
    list.length = from == nullptr || !from->spec.length.empty() ? ownLength : "";
    return list;
}

std::optional<Operand> lengthOf(const Operand& buffer, const Program& program)
{
    const BufferDescription* description = program.bufferOf(buffer);
    if (description == nullptr || !description->length)
        return std::nullopt;
    return Operand{*description->length, program[*description->length].name, {}, buffer.origin};
}

void resolveListFilter(Call& call, const Operand& input, const Operand& output, const Program& program)
{
    const std::string& filter = call.pass.filter;
    const auto need = [&](bool met, const Operand& operand, const std::string& what) {
        if (!met || !operand.prefix.empty())
            refuse(operand.origin, "{} {}, but '{}' is {}", call.label, what, operand.name, heldBy(operand, program));
    };
    const BufferDescription* in = program.bufferOf(input);
    const BufferDescription* out = program.bufferOf(output);
    call.addArgument(input);
    std::vector<std::optional<Operand>> read{lengthOf(input, program)};
    if (filter == "points") {
        resolvePoints(call, input, program);
        need(out != nullptr && out->type.scalar == Scalar::Float && out->type.lanes >= 3, output,
             "writes float3 or float4");
    } else if (filter == "scan") {
        need(isPlainNumber(in) && in->type.lanes == 1, input, "reads single numbers other than half");
        need(isPlainNumber(out) && out->type.lanes == 1 &&
                 (isFloating(out->type.scalar) || !isFloating(in->type.scalar)),
             output, "writes single numbers that can hold the sums");
    } else {
        need(in != nullptr, input, "reads a buffer");
        need(in != nullptr && out != nullptr && typeName(out->type) == typeName(in->type), output,
             "writes " + heldBy(input, program));
        const Operand guide = namedBy(call, filter == "sort" ? "keys" : "keep", input, program);
        need(isPlainNumber(program.bufferOf(guide)) && (filter != "sort" || program.bufferOf(guide)->type.lanes == 1),
             guide,
             filter == "sort" ? "needs `keys`, a buffer of single numbers other than half"
                              : "needs `keep`, a buffer of numbers other than half");
        read.emplace_back(guide);
    }
    for (const std::optional<Operand>& operand : read)
        if (operand && !call.takes(*operand))
            call.addArgument(*operand);
    for (const std::optional<Operand>& operand : {std::optional(output), lengthOf(output, program)})
        if (operand) {
            if (!call.takes(*operand))
                call.addArgument(*operand);
            call.addOutput(*operand, Access::Write);
        }
}

} // namespace osgCuda::detail
