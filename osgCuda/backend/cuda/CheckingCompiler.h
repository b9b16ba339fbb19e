#pragma once

#include "backend/cuda/Nvrtc.h"

namespace osgCuda::detail {

/// NVRTC for one GPU. A checked source goes on through PTX, which gets its checks and is assembled by the driver.
class CheckingCompiler final : public Compiler
{
public:
    /// 90 is the architecture 9.0. Throws Error.
    CheckingCompiler(int ordinal, int architecture);

    std::string identity() const override { return _plain.identity() + " with checks"; }
    bool delegates() const override { return true; }
    Binary compile(const KernelSource& source) const override;

private:
    Binary compileWithChecks(const KernelSource& plain) const;

    int _ordinal;
    Nvrtc _plain;
    Nvrtc _ptx;
};

} // namespace osgCuda::detail
