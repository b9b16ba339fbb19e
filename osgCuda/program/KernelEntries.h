#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// Resolves the args, constants and references of a kernel that the user names, and adds it to its source. Throws
/// Error.
void resolveEntries(Call& call, Program& program);

} // namespace osgCuda::detail
