#pragma once

#include "runtime/Mailbox.h"

namespace osgCuda::detail {

/// Adds the bound textures that no draw has seen, for check(). Call it where the scene graph may be read.
PlanInputs addDeclaredTextures(const Setup& setup, PlanInputs sight);

/// Does all that a draw would before it touches a device, and returns the compiled kernels. `sight` is from
/// addDeclaredTextures(). Any thread may call it. Throws Error.
std::shared_ptr<const Compilation> check(const Setup& setup, const Values& values, const PlanInputs& sight);

} // namespace osgCuda::detail
