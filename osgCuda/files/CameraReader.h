#pragma once

#include "files/Places.h"

namespace osgCuda::detail {

/// Refuses a table with any key but those of a pose, a lens and `others`. Throws Error, as the next does.
Pipeline::Viewpoint readViewpoint(const Field& table, std::vector<std::string> others, const Places& places);
Pipeline::Camera readCamera(const Field& table, const Places& places);

} // namespace osgCuda::detail
