#pragma once

#include "backend/Compiler.h"

#include <filesystem>

namespace osgCuda::detail {

/// A source as NVRTC and nvcc are given it.
struct CudaUnit
{
    explicit CudaUnit(const KernelSource& source);

    std::string code;
    std::map<std::string, std::string> headers; ///< The user's.
};

/// For a file that NVRTC refuses, as it does host code. `target` is an Nvrtc's. Throws Error.
Binary compileWithNvcc(const std::filesystem::path& nvcc, const KernelSource& source, const std::string& target);

} // namespace osgCuda::detail
