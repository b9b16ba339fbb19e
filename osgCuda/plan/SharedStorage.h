#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Lets an image that lives for part of a frame take the storage of one that is done with it.
void shareStorage(const Program& program, Plan& plan);

} // namespace osgCuda::detail
