#pragma once

#include "scene/NodeConfig.h"

namespace osgCuda::detail {

/// A warning for each thing that the application has set to no effect, as under a misspelt name.
std::vector<std::string> findUnused(const NodeConfig& config, const Program& program);

} // namespace osgCuda::detail
