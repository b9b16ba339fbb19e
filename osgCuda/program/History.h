// What a program's frames depend on, besides their own parameters and inputs.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

bool remembersAllFrames(const Program& program);

/// Or the parameters that its once-passes had.
bool remembersLastFrame(const Program& program);

} // namespace osgCuda::detail
