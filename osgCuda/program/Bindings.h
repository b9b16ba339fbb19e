#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// The scope of the pipeline that a pass nests. An image or buffer that it writes, and binds to a name that `outer`
/// lacks, is declared there as the nested pipeline declares it, and is added to `adopted`. Throws Error.
Scope bindScope(Program& program, const Pass::Spec& pass, const Scope& outer, std::vector<ResourceId>& adopted);

/// Whether a pipeline's passes write or swap that name of its own.
bool writes(const Pipeline& pipeline, const std::string& name);

} // namespace osgCuda::detail
