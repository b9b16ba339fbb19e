// The code of a `pixel` pass, as a function of the names that it uses. Fusion makes kernels of such functions.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// Checks a pixel pass, and fills in its entries: the output, then whatever else the code names. Throws Error.
void resolvePixelPass(Program::Call& call, const Program& program);

/// A __device__ function that takes the position and then each entry that the pass reads, and returns a Colour.
std::string pixelFunction(const Program::Call& call, const std::string& name, const Program& program);

/// The type in which the code sees an entry. Throws Error if it cannot.
std::string valueType(const Operand& entry, const Program& program);

} // namespace osgCuda::detail
