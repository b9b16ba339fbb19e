#pragma once

#include "model/DeviceTraits.h"
#include "program/Program.h"

namespace osgCuda::detail {

/// The program for one set of sizes and formats, in which every pass is a kernel or a callback. Passes whose results
/// nobody uses are marked as dropped, consecutive pixel passes become one kernel, and filters become theirs. Scratch
/// resources follow the program's own. Throws Error.
Program specialize(Program program, const ResourceTable<Shape>& shapes, const DeviceTraits& traits);

} // namespace osgCuda::detail
