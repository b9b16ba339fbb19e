#include "model/Shown.h"

#include <osg/Vec3>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace osgCuda::detail {

osg::ref_ptr<osg::Image> asShown(const Shape& shape, const unsigned char* pixels, int width, int height)
{
    const Shape frame{width, height, {Element::Unorm8, Layout::RGB}};
    const auto [element, layout] = shape.format;
    if (sameSize(shape, frame) && element == Element::Unorm8 && storedChannels(layout) == 4)
        return toOsgImage(frame, pixels);

    const auto size = static_cast<std::size_t>(pixelBytes(shape.format));
    const auto at = [&, grey = layout == Layout::R, unit = isInteger(element) ? 255.0F : 1.0F](int x, int y) {
        PixelBits bits{};
        std::memcpy(&bits,
                    pixels + std::clamp(y, 0, shape.height - 1) * shape.pitch() +
                        std::clamp(x, 0, shape.width - 1) * size,
                    size);
        const Texel texel = decode(bits, shape.format);
        return osg::Vec3(texel.channel[0], texel.channel[grey ? 0 : 1], texel.channel[grey ? 0 : 2]) / unit;
    };
    const auto stretched = [&](int x, int y) {
        const double u = (x + 0.5) * shape.width / width - 0.5;
        const double v = (y + 0.5) * shape.height / height - 0.5;
        const auto left = static_cast<int>(std::floor(u));
        const auto low = static_cast<int>(std::floor(v));
        const auto mix = [](const osg::Vec3& a, const osg::Vec3& b, double t) {
            return a + (b - a) * static_cast<float>(t);
        };
        return mix(mix(at(left, low), at(left + 1, low), u - left),
                   mix(at(left, low + 1), at(left + 1, low + 1), u - left), v - low);
    };
    osg::ref_ptr<osg::Image> image = adoptPixels(frame, new unsigned char[std::size_t{3} * width * height]);
    unsigned char* to = image->data();
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x, to += 3) {
            const osg::Vec3 colour = sameSize(shape, frame) ? at(x, y) : stretched(x, y);
            const PixelBits bits = encode({{colour[0], colour[1], colour[2], 1}}, frame.format);
            std::memcpy(to, &bits, 3);
        }
    return image;
}

} // namespace osgCuda::detail
