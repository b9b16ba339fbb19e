#pragma once

#include "program/Declarations.h"
#include "program/KernelFiles.h"

namespace osgCuda::detail {

/// Throws Error. Reads the kernels' files, but compiles nothing.
Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files);

/// Throws Error if a parameter has a value that a filter, a repeat or a camera cannot take.
void checkValues(const Program& program, const std::vector<Value>& parameters);

} // namespace osgCuda::detail
