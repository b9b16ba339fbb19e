// Consecutive pixel passes as one kernel, which keeps what passes between them in registers.
#pragma once

#include "codegen/GeneratedKernel.h"

namespace osgCuda::detail {

/// Whether a pixel pass can share the kernel of those before it. `live` is as below, after that pass.
bool canJoin(const std::vector<const Call*>& group, const Call& next, const Target& target,
             const std::set<ResourceId>& live);

/// `live` has the resources in which somebody reads what the group leaves.
void addPixelKernel(const Target& target, const std::vector<const Call*>& group, const std::set<ResourceId>& live);

} // namespace osgCuda::detail
