#pragma once

#include "model/HostImage.h"

namespace osgCuda::detail {

/// The RGB frame in which a PostProcessNode would show those pixels, made without GL and so of any size.
osg::ref_ptr<osg::Image> asShown(const Shape& shape, const unsigned char* pixels, int width, int height);

} // namespace osgCuda::detail
