#pragma once

#include <osgCuda/Files.h>

namespace osgCuda::detail {

/// As readPipeline(). If it throws, `scene` has what could be read of [scene], so that the model can still be shown.
Pipeline readPipelineFile(const std::string& file, const osgDB::Options* options, Pipeline::Scene& scene);

} // namespace osgCuda::detail
