// Which backend runs, and what to tell the user. It touches no device, so tests can describe any machine.
#pragma once

#include "backend/Gpus.h"

#include <osgCuda/Backend.h>

namespace osgCuda::detail {

struct Machine
{
    GpuSurvey gpus;
    std::string glVendor;
    std::string glRenderer;
    std::optional<std::string> visibleDevices; ///< CUDA_VISIBLE_DEVICES
    bool glDeclined = false;                   ///< The gl backend cannot run the node in question.
};

/// Starts a backend on a CUDA device, or throws Error.
using Attempt = std::function<void(Backend backend, int device)>;

struct Choice
{
    Backend backend = Backend::Cpu;
    int device = -1;
    std::string notice; ///< Why `auto` fell back; empty if it did not.
};

/// Attempts the backend that is named, or for Auto each in turn. `device` is -1 for any. Throws Error if none starts.
Choice chooseBackend(Backend wanted, int device, const Machine& machine, const Attempt& attempt);

/// For Auto, what OSGCUDA_BACKEND names. Throws Error.
Backend applyEnvironment(Backend backend);

} // namespace osgCuda::detail
