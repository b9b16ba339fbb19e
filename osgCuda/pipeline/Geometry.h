#pragma once

#include "pipeline/Plan.h"

namespace osgCuda::detail {

/// Sets the grid and block of a launch whose arguments are bound. Throws Error for what a device would refuse.
void chooseGeometry(Launch& launch, const Program& program, const Plan& plan, const Program::Call& call,
                    const KernelFacts& kernel);

} // namespace osgCuda::detail
