// What the command must know of a pipeline's names before a node has resolved them.
#pragma once

#include <osgCuda/Pipeline>

/// Whether a pass, a size or the display may use something. `name` is a regular expression.
bool mentions(const osgCuda::Pipeline& pipeline, const std::string& name);
/// Whether one of its cameras does.
bool renders(const osgCuda::Pipeline& pipeline, const std::string& image);
/// "left" of "left.camera".
std::optional<std::string> cameraNamedBy(const std::string& name);
