#pragma once

#include "model/HostImage.h"

namespace osgCuda::detail {

/// The values of the image that the inspector shows.
class Probe
{
public:
    /// Throws as toHostImage().
    explicit Probe(const osg::Image& image);

    /// "(3, 7): 0.25, nan", for a place in 0..1 from the lower left.
    std::string valueAt(const osg::Vec2& place) const;
    /// "-1 to 2, with 5 NaN or infinite", of all channels but alpha.
    std::string range() const;
    /// A pixel pass that shows the image `name`, with NaN in magenta and infinity in cyan. Empty unless it has floats.
    std::string displayCode(const std::string& name, bool scaled) const;

private:
    Texel texelAt(std::size_t index) const;

    HostImage _image;
    float _low = 0;
    float _high = 0;
    std::size_t _others = 0;
};

} // namespace osgCuda::detail
