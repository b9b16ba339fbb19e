#pragma once

#include "backend/CheckTable.h"
#include "backend/cuda/CudaDevice.h"

namespace osgCuda::detail {

/// A cubin, fatbin or PTX, loaded on a GPU.
class CudaModule final : public Module
{
public:
    CudaModule(CudaDevice& device, const Binary& binary, const KernelSource& source);

    KernelFacts facts(std::size_t kernel) const override { return _kernels[kernel].facts; }
    const Memory& constant(std::size_t index) const override { return _constants[index]; }
    void launch(std::size_t kernel, const Launch& launch, std::size_t sharedBytes, void** arguments) override;
    bool prepare(const Program& program, const Launch& launch, bool wait) override;
    std::vector<std::string> findings(const Launch& launch) override;

private:
    struct Kernel
    {
        CUfunction function = nullptr;
        KernelFacts facts;
        std::size_t sharedBytesAllowed = 0;
        std::size_t staticSharedBytes = 0;
        std::string symbol = {};
    };

    Kernel describe(CUfunction function) const;

    ContextPtr _context;
    Handle<CUmodule> _module;
    std::vector<Kernel> _kernels;
    std::vector<Memory> _constants;
    std::optional<CheckTable> _checks;
};

} // namespace osgCuda::detail
