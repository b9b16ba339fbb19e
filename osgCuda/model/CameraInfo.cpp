#include <osgCuda/CameraInfo.h>

namespace osgCuda {

std::optional<osg::Vec4d> CameraInfo::intrinsics() const
{
    if (projection(3, 3) != 0)
        return std::nullopt;
    return osg::Vec4d(projection(0, 0) * width / 2, projection(1, 1) * height / 2,
                      (1 - projection(2, 0)) * width / 2 - 0.5, (1 + projection(2, 1)) * height / 2 - 0.5);
}

} // namespace osgCuda
