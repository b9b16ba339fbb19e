#pragma once

#include "backend/cpu/HostCompiler.h"

namespace osgCuda::detail {

/// Takes a source one of two ways. As C++ with the look-alike, it needs no NVRTC, and loops over accessors vectorize.
/// As PTX that is written out as C++, it means just what it does on a GPU, and has the same checks.
class CpuCompiler final : public Compiler
{
public:
    std::string identity() const override { return _direct.identity(); }
    bool delegates() const override { return true; }
    Binary compile(const KernelSource& source) const override;

private:
    Binary compileThroughPtx(const Compiler* frontEnd, const KernelSource& source) const;

    HostCompiler _direct;
    HostCompiler _translated{true};
};

} // namespace osgCuda::detail
