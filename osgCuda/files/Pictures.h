#pragma once

#include <osgCuda/Error.h>

#include <osg/Image>

namespace osgCuda::detail {

// Through our plugin for OpenImageIO, which is loaded at the first call. For formats that it lacks, and on a host where
// it does not load, through osgDB's other plugins. These throw Error.

osg::ref_ptr<osg::Image> readPicture(const std::string& path, const Origin& origin);
void writePicture(const osg::Image& image, const std::string& file);
/// The values that a PNG of it would hold, maybe in the image's own memory.
osg::ref_ptr<const osg::Image> asPng(const osg::Image& image, const Origin& origin);

} // namespace osgCuda::detail
