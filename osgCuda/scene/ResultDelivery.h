#pragma once

#include <osgCuda/KernelNode.h>

namespace osgCuda::detail {

/// Calls the node's result callback with what has arrived, or with `wait` all that is under way.
void deliverResults(KernelNode& node, bool wait);

/// The same from the update traversal. A callback may remove nodes, which no group survives while it traverses its
/// children; so under a viewer, this puts the call off until the scene has been traversed.
void deliverResultsInUpdate(KernelNode& node, osg::NodeVisitor& visitor);

} // namespace osgCuda::detail
