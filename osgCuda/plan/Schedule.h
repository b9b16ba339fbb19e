#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Gives a plan that has its launches their order, the resets and copies between them, and each resource its storage.
void schedule(const Program& program, Plan& plan);

} // namespace osgCuda::detail
