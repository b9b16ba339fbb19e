#pragma once

#include <osgCuda/Pipeline.h>

namespace osgCuda::detail {

/// A file has changed from `before` to `after`, while the application has made `current` of it. Returns `after` with
/// what the application added, and with its values for whatever the file declares as it did.
Pipeline mergeEdit(const Pipeline& before, Pipeline after, const Pipeline& current);

} // namespace osgCuda::detail
