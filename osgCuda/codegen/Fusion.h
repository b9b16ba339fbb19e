// Consecutive pixel passes as one kernel, which keeps what passes between them in registers.
#pragma once

#include "codegen/GeneratedKernel.h"

namespace osgCuda::detail {

/// Whether a pixel pass can share the kernel of those before it.
bool canJoin(const std::vector<const Program::Call*>& group, const Program::Call& next,
             const std::vector<Shape>& shapes);

/// `wanted` tells for each image whether anybody reads what the group leaves in it.
void addPixelKernel(const Target& target, const std::vector<const Program::Call*>& group,
                    const std::vector<bool>& wanted);

} // namespace osgCuda::detail
