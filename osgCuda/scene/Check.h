#pragma once

#include "runtime/Mailbox.h"

namespace osgCuda::detail {

/// Does all that a draw would before it touches a device, and returns the compiled kernels. Where `sight` does not
/// tell of a texture, it counts as having the size of the view and the format that the pipeline declares.
/// Any thread may call it. Throws Error.
std::shared_ptr<const Compilation> check(const Setup& setup, const Values& values, const Sight& sight = {});

} // namespace osgCuda::detail
