// GLSL has no goto. So each block ends by naming its successor in a variable, and the blocks follow one another in an
// order in which only loops go back, each under the condition that it was named. That fits any graph.
#pragma once

#include "ptx/Graph.h"

namespace osgCuda::detail::ptx {

struct Statement
{
    enum Kind {
        Code, ///< A block that all threads which get here have named.
        Meet, ///< A block where threads meet. All get here, whether they have named it or not.
        If,   ///< One of `blocks` was named.

        Loop, ///< While one of `blocks` is named: by this thread, or with a `meeting` by any that meets it inside.
        End,  ///< Of an If or a Loop.
    };
    Kind kind;
    std::vector<std::size_t> blocks = {};
    Meeting meeting = Meeting::None;
    bool byAll = false; ///< Of Meet: every thread has named it.
};

/// Nothing if loops nest deeper than drivers take.
std::optional<std::vector<Statement>> structure(const Graph& graph);

} // namespace osgCuda::detail::ptx
