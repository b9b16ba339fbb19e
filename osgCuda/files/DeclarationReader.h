// A pipeline's scene, parameters, images and buffers. All of these throw Error.
#pragma once

#include "files/Places.h"

namespace osgCuda::detail {

/// If it throws, `scene` has what was read so far.
void readScene(const Field& table, Pipeline::Scene& scene, const Places& places);
Pipeline::Parameter readParameter(const Field& field);
void checkRange(const std::string& name, const Pipeline::Parameter& parameter, const Origin& origin);
Pipeline::Image readImageSpec(const Field& table, const Places& places);
Pipeline::Buffer readBufferSpec(const Field& table, const Places& places);

} // namespace osgCuda::detail
