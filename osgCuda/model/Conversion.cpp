#include "model/Conversion.h"

#include "model/HostImage.h"
#include "model/Types.h"

#include <cmath>
#include <cstring>

namespace osgCuda::detail {

namespace {

/// Of a normalized or integer element.
Scalar storedAs(Element element)
{
    switch (elementBytes(element)) {
    case 1: return isSigned(element) ? Scalar::Int8 : Scalar::Uint8;
    case 2: return isSigned(element) ? Scalar::Int16 : Scalar::Uint16;
    default: return isSigned(element) ? Scalar::Int32 : Scalar::Uint32;
    }
}

osg::Vec4d decodeExactly(const PixelBits& bits, Format format)
{
    const Texel rounded = decode(bits, format);
    osg::Vec4d value(rounded.channel[0], rounded.channel[1], rounded.channel[2], rounded.channel[3]);
    if (format.element != Element::Int32 && format.element != Element::Uint32)
        return value;
    // A pixel whose channels count from 2 shows where each goes; 0 and 1 are what the layout adds.
    const Texel places = decode({{2, 3, 4, 5}}, format);
    for (int i = 0; i < 4; ++i)
        if (places.channel[i] >= 2)
            value[i] = loadNumber(storedAs(format.element), &bits.word[static_cast<int>(places.channel[i]) - 2]);
    return value;
}

} // namespace

PixelBits encodeExactly(const osg::Vec4d& value, Format format)
{
    const auto single = [&](int i) { return static_cast<float>(value[i]); };
    PixelBits bits = encode({{single(0), single(1), single(2), single(3)}}, format);
    if (format.element != Element::Int32 && format.element != Element::Uint32)
        return bits;
    const PixelBits places = encode({{0, 1, 2, 3}}, format);
    for (int i = 0; i < visibleChannels(format.layout); ++i) // What does not fit stays saturated.
        if (unsigned exact = 0;
            storeNumber(std::nearbyint(value[static_cast<int>(places.word[i])]), storedAs(format.element), &exact))
            bits.word[i] = exact;
    return bits;
}

Conversion::Conversion(Format from, Format to) : _from(from), _to(to)
{
    if (dataTypeOf(from.element) == dataTypeOf(to.element))
        _from.element = to.element;
    else if (isInteger(to.element)) // The stored numbers are meant, not their share of the largest.
        _from.element = *elementOf(dataTypeOf(from.element), true);
    if (visibleChannels(from.layout) == visibleChannels(to.layout)) // A file does not say what its channels mean.
        _from.layout = to.layout;
}

void Conversion::operator()(const unsigned char* from, std::size_t stride, std::size_t count, unsigned char* to) const
{
    const auto visible = static_cast<std::size_t>(elementBytes(_from.element)) * visibleChannels(_from.layout);
    const auto stored = static_cast<std::size_t>(pixelBytes(_to));
    if (keepsBytes() && visible == stored && stride == stored) {
        std::memcpy(to, from, count * stored);
        return;
    }
    const PixelBits opaque = encode({{0, 0, 0, 1}}, _from); // Pads three channels.
    for (std::size_t i = 0; i < count; ++i) {
        PixelBits bits = opaque;
        std::memcpy(&bits, from + i * stride, visible);
        bits = keepsBytes() ? bits : encodeExactly(decodeExactly(bits, _from), _to);
        std::memcpy(to + i * stored, &bits, stored);
    }
}

} // namespace osgCuda::detail
