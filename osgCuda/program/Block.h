#pragma once

#include "program/Operand.h"

#include <set>
#include <vector>

namespace osgCuda::detail {

/// The passes that one `repeat`, `swap`, `when` or `once` governs. Blocks nest.
struct Block
{
    std::string label;
    Origin origin;
    std::optional<std::size_t> parent;
    std::optional<Operand> repeat = {}; ///< A literal or a parameter, as the next is.
    std::optional<Operand> when = {};
    std::vector<std::pair<ResourceId, ResourceId>> swaps = {};
    bool once = false;
    std::size_t passes = 0;
    /// Of a once-block: all that its result depends on, so that an edit elsewhere does not run it again.
    std::string fingerprint = {};
    std::set<ResourceId> written = {};    ///< Or swapped.
    std::set<ResourceId> liveBefore = {}; ///< From dropDeadCalls().
};

/// A place in the order of a program.
struct Position
{
    enum Kind { Begin, Pass, End, Split }; ///< The scene is drawn at the Split.
    Kind kind;
    std::size_t index; ///< Of a block, or the number of a pass.
};

} // namespace osgCuda::detail
