#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Sets the grid and block of a launch whose arguments are bound. Throws Error for what a device would refuse.
void chooseLaunchSize(Launch& launch, const Program& program, const Call& call, const KernelFacts& kernel,
                      const DeviceTraits& traits, std::vector<std::string>& warnings);

} // namespace osgCuda::detail
