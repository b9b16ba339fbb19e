#pragma once

#include <osgCuda/Error.h>

#include <osg/Array>

namespace osgCuda::detail {

/// A binary point cloud from floats in threes, or in fours with an intensity. Throws Error at `origin`.
std::string toPly(const osg::Array& points, const Origin& origin);

} // namespace osgCuda::detail
