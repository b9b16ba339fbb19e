// A camera's pose, lens and ids as JSON. Both throw osgCuda::Error.
#pragma once

#include <osgCuda/CameraInfo>

void writeCamera(const osgCuda::CameraInfo& camera, unsigned frame, double time, const std::string& file);
osgCuda::CameraInfo readCamera(const std::string& file);
