#pragma once

#include "codegen/GeneratedKernel.h"

namespace osgCuda::detail {

/// Adds the kernels of points, compact, scan or sort, unless the pass is dropped. Throws Error.
void addListKernels(const Target& target, const Call& pass);

} // namespace osgCuda::detail
