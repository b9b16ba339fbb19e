#pragma once

#include "runtime/Launcher.h"

namespace osgCuda::detail {

/// Throws Error if a call has left NaN or infinity in one of its outputs. It waits for the device.
void requireFinite(const Frame& frame, std::size_t call);

} // namespace osgCuda::detail
