#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// A warning for each thing that the application has set to no effect, as under a misspelt name. It has bound textures
/// to `images`, and named cameras for `cameras`.
std::vector<std::string> warningsOf(const Program& program, const std::vector<std::string>& images,
                                    const std::vector<std::string>& cameras);

} // namespace osgCuda::detail
