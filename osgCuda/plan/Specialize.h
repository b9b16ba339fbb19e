#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// The program for one set of sizes and formats, in which every pass is a kernel or a callback. Passes whose results
/// nobody uses are marked as dropped, consecutive pixel passes become one kernel, and filters become theirs. Scratch
/// images and buffers follow the program's own, and `shapes` grows with them. Throws Error.
Program specialize(const Program& program, std::vector<Shape>& shapes, bool onCpu);

} // namespace osgCuda::detail
