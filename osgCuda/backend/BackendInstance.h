#pragma once

#include "backend/BackendChoice.h"
#include "backend/Backends.h"

namespace osgCuda::detail {

/// A backend at work for one GL context: a device, and the transport that brings it textures.
class BackendInstance
{
public:
    /// Needs the GL context current. Throws Error.
    BackendInstance(Backend backend, int device);

    Backend id() const { return _info.backend; }
    const DeviceTraits& traits() const { return _info.traits; }
    Device& device() const { return *_device; }
    Transport& transport() const { return *_transport; }

    /// Views that run the same sources share one compilation. `ready` is taken if it fits.
    std::shared_ptr<const Compilation> compile(const std::vector<KernelSource>& sources,
                                               const std::shared_ptr<const Compilation>& ready);

private:
    const BackendInfo& _info;
    std::shared_ptr<Device> _device;
    std::unique_ptr<Transport> _transport;
    std::vector<std::weak_ptr<const Compilation>> _compilations;
};

/// Describes the current GL context, and if `wanted` may need it, loads CUDA to describe that too.
Machine surveyMachine(Backend wanted);

/// Chooses and starts a backend for the current GL context, saying once in a process why it fell back. Throws Error.
std::unique_ptr<BackendInstance> startBackend(Backend wanted, int device, bool glDeclined);

/// The compiler that a backend would use, where there may be no GPU and no GL. Throws Error.
std::shared_ptr<const Compiler> compilerForChecking(Backend wanted);

} // namespace osgCuda::detail
