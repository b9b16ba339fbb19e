#pragma once

#include "backend/Compiler.h"

namespace osgCuda::detail {

/// NVRTC's --gpu-architecture for a device (90 is 9.0): a cubin if NVRTC knows it, since a driver that is older than
/// NVRTC refuses its PTX; else PTX for the highest that it knows. Throws Error if the device is too old.
std::string chooseTarget(int device, const std::vector<int>& known);

/// Compiles CUDA source for a GPU, with no need of a GPU or driver. What NVRTC refuses goes to nvcc. The constructor
/// throws Error if NVRTC is missing.
class Nvrtc final : public Compiler
{
public:
    explicit Nvrtc(std::string target);

    static std::vector<int> knownArchitectures();
    static std::string version();

    /// Its architecture, for PTX.
    std::string ptxTarget() const { return "compute" + _target.substr(_target.find('_')); }
    std::string identity() const override;
    Binary compile(const KernelSource& source) const override;

private:
    Binary compileWithHabits(KernelSource source) const;
    Binary compileWithEither(const KernelSource& source) const;
    Binary compileWithNvrtc(const KernelSource& source) const;

    std::string _target;
    std::vector<std::string> _options;
};

/// The libraries to try, best first, under a driver of that driverVersion().
std::vector<std::string> nvrtcFiles(int driver);

} // namespace osgCuda::detail
