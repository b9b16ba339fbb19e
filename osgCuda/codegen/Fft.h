#pragma once

#include "codegen/GeneratedKernel.h"

namespace osgCuda::detail {

/// The kernels of an fft filter. Throws Error.
void addFftKernels(const Target& target, const Call& pass);

} // namespace osgCuda::detail
