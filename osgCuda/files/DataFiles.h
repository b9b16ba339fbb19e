// Images and arrays as the content of a .npy, wherever that is kept. These throw Error at `origin`.
#pragma once

#include "model/HostImage.h"

#include <osg/Array>

namespace osgCuda::detail {

osg::ref_ptr<osg::Image> imageFromNpy(const std::string& content, const Origin& origin);
osg::ref_ptr<osg::Array> arrayFromNpy(const std::string& content, const Origin& origin);
std::string toNpy(const HostImage& image);
std::string toNpy(const osg::Array& array);

/// Whether readImage() or readArray() made it, and it has not been dirtied since.
bool isAsRead(const osg::BufferData& data);

} // namespace osgCuda::detail
