#pragma once

#include "model/HostImage.h"
#include "model/Types.h"

#include <osg/Array>

namespace osgCuda::detail {

/// The type of an array's elements: a struct unless they are numbers or vectors of them.
Type elementTypeOf(const osg::Array& array);

/// The array's numbers as `type`, or for a struct its bytes. Throws Error for a number that `type` cannot hold.
Bytes toBytes(const osg::Array& array, const Type& type, const Origin& origin);

/// A flat array of the scalars. Halves become floats, and structs bytes.
osg::ref_ptr<osg::Array> toOsgArray(const Type& type, const unsigned char* data, std::size_t bytes);

} // namespace osgCuda::detail
