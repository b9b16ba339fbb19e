#pragma once

#include "runtime/NodeStatus.h"

namespace osgCuda::detail {

/// Adds the bound textures that no draw has seen, for check(). Call it where the scene graph may be read.
PlanInputs addDeclaredTextures(const BoundImages& images, PlanInputs inputs);

struct Checked
{
    std::shared_ptr<const Compilation> compiled;
    std::vector<std::string> warnings;
};

/// Does all that a draw would before it touches a device. `bound` names the application's images, and `inputs` is from
/// addDeclaredTextures(). Any thread may call it. Throws Error.
Checked check(const Setup& setup, const Values& values, const std::vector<std::string>& bound,
              const PlanInputs& inputs);

} // namespace osgCuda::detail
