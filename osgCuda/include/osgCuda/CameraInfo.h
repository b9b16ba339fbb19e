#pragma once

#include <osgCuda/Export.h>

#include <osg/Matrixd>
#include <osg/Vec4d>

#include <map>
#include <optional>
#include <string>

namespace osgCuda {

/// How an image was taken.
struct OSGCUDA_EXPORT CameraInfo
{
    int width = 0;
    int height = 0;
    osg::Matrixd view;
    osg::Matrixd projection;
    bool zeroToOne = false;              ///< Depth was clipped to 0..1, as with osg::ClipControl.
    std::map<unsigned, std::string> ids; ///< The names that the numbers of an `id` output stand for.

    /// OpenCV's fx, fy, cx and cy: rows count from the top, and pixels have their centres at whole numbers. Nothing if
    /// there is no perspective.
    std::optional<osg::Vec4d> intrinsics() const;
};

} // namespace osgCuda
