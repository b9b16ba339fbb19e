#pragma once

#include <string>
#include <vector>

namespace osgCuda {

/// How long the passes of one run of a node took on its device.
struct Timings
{
    struct Pass
    {
        std::string name;        ///< As in messages: "pass 2 (sobel)", or "passes 3 to 5 (pixel)" if they were fused.
        double microseconds = 0; ///< Of all its iterations, with the clearing and copying that it needs first.
    };

    unsigned frameNumber = 0;
    std::vector<Pass> passes; ///< In order, without those that were dropped.
};

} // namespace osgCuda
