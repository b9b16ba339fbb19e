#pragma once

#include <cstddef>
#include <functional>

namespace osgCuda::detail {

/// Calls `work` with 0 to count - 1 on all cores, and waits. If calls throw, it rethrows for the lowest index, so
/// that the error does not depend on timing; higher ones may be left out.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// Lets the calling thread run on every core. osgViewer pins its threads to one, and new threads inherit that.
void unpinThread();

} // namespace osgCuda::detail
