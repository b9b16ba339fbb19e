#pragma once

#include "backend/Device.h"
#include "platform/LoadedCode.h"

#include <osgCuda/kernels/cpu/Abi.h>

namespace osgCuda::detail {

/// A shared library from HostCompiler. A launch runs on all cores and is done when it returns.
class CpuModule final : public Module
{
public:
    explicit CpuModule(const Binary& binary);

    KernelFacts facts(std::size_t kernel) const override;
    const Memory& constant(std::size_t index) const override { return _constants[index]; }
    void launch(std::size_t kernel, const Launch& launch, std::size_t sharedBytes, void** arguments) override;

private:
    LoadedCode _code;
    const CpuKernel* _kernels = nullptr;
    std::vector<Memory> _constants;
    std::vector<std::string> _signatures;
    bool _hasEffects;
    bool _waits = false;
    Tally _tally;
};

} // namespace osgCuda::detail
