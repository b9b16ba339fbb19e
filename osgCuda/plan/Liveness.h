#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// Marks the calls that have no effects, and whose writes nobody will read, as dropped. Returns for each call the
/// resources that are live after it.
std::vector<std::set<ResourceId>> dropDeadCalls(Program& program);

} // namespace osgCuda::detail
