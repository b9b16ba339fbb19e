#pragma once

#include "backend/BackendInstance.h"

namespace osgCuda::detail {

/// The kernels of one runner, from their sources to the device. Each runner has its own __device__ variables.
class Modules
{
public:
    /// Starts compiling, unless the program has the sources of the last call. Once they are loaded, which with `wait`
    /// they always are, it tells of each call's kernel. Throws Error.
    std::optional<std::vector<KernelFacts>> load(BackendInstance& backend, const Program& program,
                                                 const std::shared_ptr<const Compilation>& ready, bool wait);

    /// Readies what the plan runs. Returns false while that goes on, which with `wait` it never does. Throws Error.
    bool prepare(const Device& device, const Program& program, const Plan& plan, bool wait) const;

    Module& operator[](std::size_t source) const { return *_modules[source]; }

private:
    std::shared_ptr<const Compilation> _compilation;
    std::vector<std::unique_ptr<Module>> _modules;
};

} // namespace osgCuda::detail
