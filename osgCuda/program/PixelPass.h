#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// Checks a pixel pass, and fills in its arguments: the output, then whatever else the code names. Throws Error.
void resolvePixelPass(Call& call, const Program& program);

/// The type in which the code sees an operand. Throws Error if it cannot.
std::string valueType(const Operand& operand, const Program& program);

} // namespace osgCuda::detail
