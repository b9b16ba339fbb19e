#pragma once

#include "backend/BackendInstance.h"

namespace osgCuda::detail {

/// The kernels of one runner, from their sources to the device. Each runner has its own __device__ variables.
class Modules
{
public:
    /// Starts compiling, unless these are the sources of the last call. Returns whether they are loaded, which with
    /// `wait` they always are. Throws Error.
    bool load(BackendInstance& engine, const std::vector<KernelSource>& sources,
              const std::shared_ptr<const Compilation>& ready, bool wait);

    Module& operator[](std::size_t source) const { return *_modules[source]; }

private:
    std::shared_ptr<const Compilation> _compilation;
    std::vector<std::unique_ptr<Module>> _modules;
};

} // namespace osgCuda::detail
