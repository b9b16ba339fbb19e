#pragma once

#include <osgCuda/CameraInfo.h>

#include <osg/Array>
#include <osg/Camera>
#include <osg/Image>

#include <map>
#include <string>

namespace osgCuda {

/// Images and buffers as one run of a node left them. They are copies, which the application may keep.
struct Results
{
    unsigned frameNumber = 0;
    double time = 0; ///< The frame's simulation time.
    /// Tells views apart: the master or slave camera that drew the node. Only to compare, since it may be gone.
    const osg::Camera* camera = nullptr;
    /// Row 0 is the bottom row.
    std::map<std::string, osg::ref_ptr<osg::Image>> images;
    /// osg::FloatArray for "float", osg::UIntArray for "uint", and so on. Vectors come flat, halves as floats,
    /// and structs as bytes.
    std::map<std::string, osg::ref_ptr<osg::Array>> buffers;
    /// Under NAME, for each "NAME.camera" that was asked for.
    std::map<std::string, CameraInfo> cameras = {};
};

} // namespace osgCuda
