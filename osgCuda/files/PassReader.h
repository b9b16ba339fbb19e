#pragma once

#include "files/Places.h"

namespace osgCuda::detail {

/// Reads the pipeline that a field names.
using NestedReader = std::function<Pipeline(const Field&)>;

/// Throws Error.
Pass readPass(const Field& table, const Places& places, const NestedReader& readNested);

} // namespace osgCuda::detail
