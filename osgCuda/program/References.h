// The texture and surface references that CUDA 12 has removed. Each becomes a __constant__ that holds an object; see
// kernels/References.cuh.
#pragma once

#include "program/KernelSource.h"

namespace osgCuda::detail {

/// Those that a source and its includes declare, and for each whether it is a surface.
std::map<std::string, bool> referencesIn(const KernelSource& source);

/// Returns whether it declares any.
bool makeReferencesConstant(std::string& code);

} // namespace osgCuda::detail
