// Kernels as compute shaders, in the context that renders.
#pragma once

#include "backend/Transport.h"

namespace osgCuda::detail {

/// For the current context. Throws Error if it is too old, or if NVRTC is missing.
std::shared_ptr<Device> openGl();

/// There is nothing to hand over.
std::unique_ptr<Transport> makeInPlace(const std::shared_ptr<Device>& device);

/// Translates every call of a plan, for a GL that has the usual limits and with no need of one. Throws Error.
void checkTranslation(const Program& program, const Plan& plan, const std::vector<Binary>& binaries);

} // namespace osgCuda::detail
