#include "codegen/PixelFunction.h"

#include "base/Errors.h"
#include "program/PixelCode.h"
#include "program/PixelPass.h"

#include <algorithm>

namespace osgCuda::detail {

std::string pixelFunction(const Call& call, const std::string& name, const Program& program)
{
    std::string includes;
    std::string parameters = "const int2 pixel";
    PixelCode code(call, program);
    for (const Operand& operand : code.operands) {
        const std::string type = valueType(operand, program);
        parameters += fmt::format(", {} const {}", type, identifierFor(operand));
        if (type == "const __half*")
            includes += "\n#include <cuda_fp16.h>\n";
    }

    // Macros last for this function alone, and so reach neither our headers nor the next pass.
    std::string after;
    for (const auto& [macro, value] : call.pass.defines) {
        includes += fmt::format("\n#define {} {}\n", macro, value);
        after += fmt::format("\n#undef {}{}", macro, lineDirective(call.pass.origin));
    }

    // The inner braces let the user's variables shadow the pipeline's names. What follows the user's code is
    // reported at its last line, which is where a missing parenthesis belongs.
    const Origin origin = originOf(call.pass, "code");

    code.text.erase(code.text.find_last_not_of(" \t\r\n") + 1);
    const Origin last{origin.file,
                      origin.line + static_cast<int>(std::count(code.text.begin(), code.text.end(), '\n'))};
    return fmt::format("{}{}static __device__ osgCuda::detail::Colour {}({}) {{ {{{}{}{}{}; }} }}{}{}", includes,
                       lineDirective(origin), name, parameters, code.isExpression ? " return" : "",
                       lineDirective(origin), code.text, lineDirective(last), lineDirective(last), after);
}

} // namespace osgCuda::detail
