// What lets the osgcuda command name the pass that has crashed it. The library itself handles no signal.
#pragma once

#include <osgCuda/Export.h>

#include <atomic>

namespace osgCuda::detail {

/// The label of the pass that runs, or null. Exported for the command alone, and no part of the API.
OSGCUDA_EXPORT std::atomic<const char*>& runningPass();

/// Gives the calling thread a stack for signal handlers, unless it has one, so that they can run when its own is full.
void ensureSignalStack();

} // namespace osgCuda::detail
