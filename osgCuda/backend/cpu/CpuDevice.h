#pragma once

#include "backend/Device.h"

namespace osgCuda::detail {

/// The host as a device: each call is done when it returns. Throws Error if there is no C++ compiler.
std::shared_ptr<Device> openCpu();

} // namespace osgCuda::detail
