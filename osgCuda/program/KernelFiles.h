#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// A kernel or pixel pass's code and options, with no kernels named yet. Throws Error.
KernelSource loadSource(const Pass::Spec& pass, KernelFiles& files);
/// Gives a kernel's call its source, and adds that to the program if it is new. Throws Error.
void addSource(Program& program, Program::Call& call, KernelFiles& files);

} // namespace osgCuda::detail
