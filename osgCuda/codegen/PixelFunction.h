#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// A pixel pass's code as a __device__ function that takes the position and then each operand that the pass reads, and
/// returns a Colour.
std::string pixelFunction(const Call& call, const std::string& name, const Program& program);

} // namespace osgCuda::detail
