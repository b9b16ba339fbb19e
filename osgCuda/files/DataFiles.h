// Images and arrays as the content of a .npy, wherever that is kept. These throw Error at `origin`.
#pragma once

#include "files/Npy.h"
#include "model/HostImage.h"

#include <osg/Array>

namespace osgCuda::detail {

/// With `sliced`, three axes are a volume's, and not an image's with channels.
osg::ref_ptr<osg::Image> imageFromNpy(std::string content, const Origin& origin, bool sliced = false);
osg::ref_ptr<osg::Array> arrayFromNpy(std::string content, const Origin& origin);
osg::ref_ptr<osg::Image> imageOf(Npy array, bool sliced, const Origin& origin);
std::string toNpy(const osg::Image& image, const Origin& origin);
std::string toNpy(const osg::Array& array);

} // namespace osgCuda::detail
