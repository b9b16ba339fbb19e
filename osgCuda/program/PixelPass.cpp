#include "program/PixelPass.h"

#include "base/Errors.h"
#include "program/KernelFiles.h"
#include "program/PixelCode.h"

#include <algorithm>

namespace osgCuda::detail {

std::string valueType(const Operand& operand, const Program& program)
{
    program.requireFlat(operand, "a pixel pass");
    if (program.imageOf(operand) != nullptr)
        return "float4";
    if (const BufferDescription* buffer = program.bufferOf(operand)) {
        if (buffer->type.scalar == Scalar::None)
            refuse(operand.origin, "a pixel pass cannot index '{}', a buffer of structs; use a kernel", operand.name);
        return "const " + typeName(buffer->type) + "*";
    }
    if (const auto* parameter = operand.as<Operand::Parameter>()) {
        const auto size = static_cast<unsigned>(program.parameters[parameter->index].size);
        if (size == 0)
            refuse(operand.origin, "a pixel pass cannot use the pointer '{}'; use a kernel", operand.name);
        return size == 16 ? "osgCuda::Matrix" : typeName(numberType(Scalar::Float, size));
    }
    const auto* frame = operand.as<Operand::FrameValue>();
    const bool isFloat = operand.is<Operand::Literal>() || (frame != nullptr && *frame != Operand::FrameValue::Number);
    return operand.is<Operand::Matrix>() ? "osgCuda::Matrix" : isFloat ? "float" : "int";
}

void resolvePixelPass(Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    if (pass.outputs.size() != 1 || program.imageOf(*program.find(pass.outputs[0], call.scope)) == nullptr)
        refuse(originOf(pass, "output"), "a pixel pass writes one image; name it as the output");
    if (!pass.args.empty() || !pass.over.empty() || !pass.grid.empty() || !pass.constants.empty() ||
        !pass.textures.empty() || pass.sharedBytes > 0 || (pass.block.size() > 2 && pass.block[2] != 1))
        refuse(pass.origin, "a pixel pass takes no args, over, grid, constants, textures, shared_bytes or deep block; "
                            "it uses the names in its code");
    if (std::any_of(pass.block.begin(), pass.block.end(), [](unsigned side) { return side < 1 || side > 1024; }))
        refuse(originOf(pass, "block"), "{}: each side of a block is 1 to 1024", call.label);

    KernelFiles none;
    loadSource(pass, none); // For its checks of the options.

    const Operand output = program.resolve(pass.outputs[0], originOf(pass, "output"), call.scope);
    program.requireFlat(output, "a pixel pass");
    call.addArgument(output);
    Access access = Access::Replace;
    for (const Operand& operand : PixelCode(call, program).operands) {
        valueType(operand, program);
        if (operand.name == output.name)
            access = Access::Write;
        else if (!call.takes(operand))
            call.addArgument(operand);
    }
    call.addOutput(output, access);
}

} // namespace osgCuda::detail
