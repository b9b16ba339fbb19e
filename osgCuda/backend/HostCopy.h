#pragma once

#include "backend/Transport.h"

namespace osgCuda::detail {

/// The transport that works with any GL and any device: through host memory, pinned for a GPU.
std::unique_ptr<Transport> makeHostCopy(const std::shared_ptr<Device>& device);

} // namespace osgCuda::detail
