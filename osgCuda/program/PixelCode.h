#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// The code of a `pixel` pass, read token by token.
struct PixelCode
{
    /// Throws Error.
    PixelCode(const Call& call, const Program& program);

    std::string text;              ///< With identifierFor() each operand.
    std::vector<Operand> operands; ///< The pipeline's names that it uses, each once.
    bool isExpression = false;     ///< Otherwise it is the body of a function.
    bool hasDirective = false;
};

/// "scene.width" as one identifier.
std::string identifierFor(const Operand& operand);

} // namespace osgCuda::detail
