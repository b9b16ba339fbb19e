#pragma once

#include <osgCuda/Pipeline.h>

namespace osgCuda::detail {

/// Calls `visit` with a pipeline, and each that is within it.
template <class Visit> void forEachPipeline(const Pipeline& pipeline, const Visit& visit)
{
    visit(pipeline);
    for (const Pass& pass : pipeline.passes)
        if (pass.spec().pipeline)
            forEachPipeline(*pass.spec().pipeline, visit);
}

} // namespace osgCuda::detail
