#pragma once

#include "backend/Compiler.h"

#include <filesystem>

namespace osgCuda::detail {

/// Compiles CUDA source into a shared library for this machine, against the CUDA look-alike in kernels/cpu.
class HostCompiler final : public Compiler
{
public:
    /// Takes OSGCUDA_CXX, or else c++, g++ or clang++ from PATH. Throws Error if there is none.
    explicit HostCompiler(bool forPtx = false);

    const std::filesystem::path& program() const { return _program; }

    std::string identity() const override;
    Binary compile(const KernelSource& source) const override;

private:
    bool _forPtx;
    std::filesystem::path _program;
    std::vector<std::string> _options;
};

} // namespace osgCuda::detail
