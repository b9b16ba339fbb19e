#pragma once

#include "program/Declarations.h"

namespace osgCuda::detail {

constexpr std::size_t maxPasses = 1024;
constexpr std::size_t maxPipelineDepth = 16;

/// Declares all names of a pipeline and of those within it, and gives the program its blocks and order. Returns a call
/// for each pass, with its label and scope and nothing resolved. Throws Error.
std::vector<Call> flatten(Program& program, const Pipeline& pipeline, const Environment& environment);

} // namespace osgCuda::detail
