#pragma once

#include "program/Declarations.h"
#include "program/KernelFiles.h"

namespace osgCuda::detail {

/// Throws Error. Reads the kernels' files, but compiles nothing.
Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files);

} // namespace osgCuda::detail
