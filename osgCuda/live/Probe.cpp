#include "live/Probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace osgCuda::detail {

Probe::Probe(const osg::Image& image) : _image(toHostImage(image, {}))
{
    const int channels = std::min(storedChannels(_image.shape.format.layout), 3);
    bool found = false;
    for (std::size_t i = 0; i < static_cast<std::size_t>(_image.shape.width) * _image.shape.height; ++i) {
        const Texel texel = texelAt(i);
        for (int channel = 0; channel < channels; ++channel)
            if (const float value = texel.channel[channel]; std::isfinite(value)) {
                _low = found ? std::min(_low, value) : value;
                _high = found ? std::max(_high, value) : value;
                found = true;
            } else {
                ++_others;
            }
    }
}

Texel Probe::texelAt(std::size_t index) const
{
    const auto size = static_cast<std::size_t>(pixelBytes(_image.shape.format));
    PixelBits bits{};
    std::memcpy(&bits, &_image.bytes[index * size], size);
    return decode(bits, _image.shape.format);
}

std::string Probe::valueAt(const osg::Vec2& place) const
{
    const auto within = [](float share, int size) {
        return std::clamp(static_cast<int>(share * static_cast<float>(size)), 0, size - 1);
    };
    const int x = within(place.x(), _image.shape.width);
    const int y = within(place.y(), _image.shape.height);
    const Texel texel = texelAt(static_cast<std::size_t>(y) * _image.shape.width + x);
    return fmt::format("({}, {}): {:.6g}", x, y,
                       fmt::join(texel.channel, texel.channel + storedChannels(_image.shape.format.layout), ", "));
}

std::string Probe::range() const
{
    return fmt::format("{:.6g} to {:.6g}{}", _low, _high,
                       _others > 0 ? fmt::format(", with {} NaN or infinite", _others) : "");
}

std::string Probe::displayCode(const std::string& name, bool scaled) const
{
    if (!isFloat(_image.shape.format.element))
        return "";
    const bool stretches = scaled && _high > _low;
    return fmt::format(
        "const float3 osgcuda_v = make_float3({}{}); const auto [osgcuda_r, osgcuda_g, osgcuda_b] = osgcuda_v;"
        "if (isnan(osgcuda_r) || isnan(osgcuda_g) || isnan(osgcuda_b)) return make_float3(1, 0, 1);"
        "if (isinf(osgcuda_r) || isinf(osgcuda_g) || isinf(osgcuda_b)) return make_float3(0, 1, 1);"
        "return (osgcuda_v - float({:a})) / float({:a});",
        name, _image.shape.format.layout == Layout::R ? ".x" : "", stretches ? _low : 0.0F,
        stretches ? _high - _low : 1.0F);
}

} // namespace osgCuda::detail
