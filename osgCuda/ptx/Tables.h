#pragma once

#include "model/TableUses.h"
#include "ptx/Module.h"

namespace osgCuda::detail::ptx {

/// Throws Error if one handle goes both to tex1D and to tex1Dfetch.
TableUses tableUsesOf(const Module& module, const Function& kernel);

} // namespace osgCuda::detail::ptx
