#pragma once

#include "backend/CheckTable.h"
#include "backend/cpu/Checker.h"

#include <osgCuda/kernels/cpu/Abi.h>

namespace osgCuda::detail {

/// A shared library from HostCompiler. A launch runs on all cores and is done when it returns.
class CpuModule final : public Module
{
public:
    CpuModule(Device& device, const Binary& binary, const KernelSource& source);

    KernelFacts facts(std::size_t kernel) const override;
    const Memory& constant(std::size_t index) const override { return _constants[index]; }
    bool prepare(const Program& program, const Launch& launch, bool wait) override;
    void launch(std::size_t kernel, const Launch& launch, std::size_t sharedBytes, void** arguments) override;
    std::vector<std::string> findings(const Launch& launch) override;

private:
    /// PTX reaches an accessor's image through a texture or surface object.
    void replaceViews(const Launch& launch, void** arguments);

    Binary _binary; ///< Without its code.
    std::optional<CheckTable> _table;
    std::vector<CpuObject> _objects;
    LoadedCode _code;
    std::optional<CheckedCode> _checked;
    std::map<std::size_t, Checker> _checkers; ///< For each call, if it is checked.
    const CpuKernel* _kernels = nullptr;
    std::vector<Memory> _constants;
    bool _waits = false;
    Tally _tally;
};

} // namespace osgCuda::detail
