#pragma once

#include "codegen/GeneratedKernel.h"

namespace osgCuda::detail {

/// Adds the kernels of kernels/filters/ that do a filter pass best, for its formats and settings. Throws Error.
void addFilterKernels(const Target& target, const Call& pass);

} // namespace osgCuda::detail
