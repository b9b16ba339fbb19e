#pragma once

#include "files/Toml.h"

#include <osgCuda/Pipeline.h>

namespace osgCuda::detail {

/// One [[draw]]. Throws Error.
Pipeline::Draw readDraw(const Field& table);

} // namespace osgCuda::detail
