#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// Fills the program's images, buffers and parameters: those declared, those bound, and the images that exist only
/// because a pass writes them. Throws Error.
void declareNames(Program& program, const Pipeline& pipeline, const Environment& environment);

} // namespace osgCuda::detail
