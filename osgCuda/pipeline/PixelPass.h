#pragma once

#include "pipeline/Program.h"

namespace osgCuda::detail {

/// The kernel pass that does what a `pixel` pass says, with generated code, kernel and args.
struct PixelKernel
{
    Pass::Spec pass;
    bool readsOutput = false;
};

/// Throws Error.
PixelKernel generatePixelKernel(const Pass::Spec& pass, const Program& program);

} // namespace osgCuda::detail
