#pragma once

#include "backend/Transport.h"

#include <osgCuda/Backend.h>

namespace osgCuda::detail {

/// What makes a backend.
struct BackendInfo
{
    Backend backend;
    const char* name;
    const DeviceTraits& traits;
    bool needsCuda;
    bool sharesTextures; ///< It works on GL's own storage, and so on the GPU that renders.

    // These throw Error.
    std::shared_ptr<Device> (*open)(int ordinal);
    std::unique_ptr<Transport> (*makeTransport)(const std::shared_ptr<Device>& device);
    /// For checking kernels where there may be no device.
    std::shared_ptr<const Compiler> (*makeCompiler)();
};

/// In the order in which `auto` tries them, where GL renders on a GPU.
const std::vector<BackendInfo>& backends();

/// For Auto, the first.
const BackendInfo& infoOf(Backend backend);

} // namespace osgCuda::detail
