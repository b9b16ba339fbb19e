// What binding an array does to it, and to the geometries that draw it. Call these where a scene graph may be changed.
#pragma once

#include "scene/BoundArray.h"

#include <osgCuda/Error.h>

#include <osg/Node>

namespace osgCuda::detail {

/// Gives it a buffer object of its own, unless it has one.
void isolate(osg::BufferData& data);

/// Finds the geometries that draw any of the arrays, in the graphs that hold `node`, and has them draw what GL has.
/// Returns whether it found one for each.
bool adoptGeometries(const BoundArrays& arrays, osg::Node& node);

/// The type of its elements. Throws Error.
Type elementTypeOf(const osg::BufferData& data, const Origin& origin);

} // namespace osgCuda::detail
