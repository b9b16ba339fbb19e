#pragma once

#include "files/PipelineReader.h"

namespace osgCuda::detail {

/// The text that reads back as `pipeline`, with paths relative to `file`. Data that no file holds becomes attachments;
/// with `embeds`, so does all other data and every kernel's source. Throws Error for what a file cannot hold.
PipelineText formatPipeline(const Pipeline& pipeline, const std::string& file, bool embeds);

} // namespace osgCuda::detail
