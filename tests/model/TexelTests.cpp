#include "model/Format.h"
#include "support/Catch.h"
#include "support/Host.h"

#include <osgCuda/kernels/Texel.h>

using namespace osgCuda::detail;

TEST_CASE("Every finite half has the value that IEEE 754 defines, and values between halves round to even")
{
    const auto valueOf = [](unsigned bits) {
        const int exponent = static_cast<int>(bits >> 10U);
        return static_cast<float>(exponent == 0 ? std::ldexp(bits, -24)
                                                : std::ldexp(1024 + (bits & 1023U), exponent - 25));
    };
    int wrong = 0;
    for (unsigned bits = 0; bits < 0x7c00; ++bits) {
        const float value = valueOf(bits);
        const float middle = (value + valueOf(bits + 1)) / 2;
        const bool right = halfToFloat(bits) == value && halfToFloat(bits | 0x8000U) == -value &&
                           floatToHalf(value) == bits && floatToHalf(middle) == bits + bits % 2 &&
                           floatToHalf(std::nextafter(middle, 0.0F)) == bits &&
                           floatToHalf(std::nextafter(middle, 1e9F)) == bits + 1;
        wrong += right ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(floatToHalf(-INFINITY) == 0xfc00);
    CHECK(std::isnan(halfToFloat(floatToHalf(NAN))));
}

TEST_CASE("Normalized and integer channels saturate and round to nearest, and NaN gives 0")
{
    CHECK(encodeChannel(0.5F, Element::Unorm8) == 128);
    CHECK(encodeChannel(7, Element::Unorm16) == 65535);
    CHECK(encodeChannel(-7, Element::Snorm8) == 0x81);
    CHECK(encodeChannel(2.6F, Element::Uint8) == 3);
    CHECK(encodeChannel(-1, Element::Uint32) == 0);
    CHECK(encodeChannel(1e20F, Element::Uint32) == 0xffffffff);
    CHECK(encodeChannel(1e20F, Element::Int32) == 0x7fffffff);
    CHECK(encodeChannel(-1e20F, Element::Int32) == 0x80000000);
    for (const Element element : {Element::Unorm8, Element::Snorm16, Element::Int8, Element::Int32, Element::Uint32})
        CHECK(encodeChannel(NAN, element) == 0);
}

TEST_CASE("Formats have GL's names")
{
    CHECK(parseFormat("GL_RGBA16F", {}) == Format{Element::Half, Layout::RGBA});
    CHECK(parseFormat("rg8_snorm", {}) == Format{Element::Snorm8, Layout::RG});
    CHECK(parseFormat("srgb8_alpha8", {}) == Format{Element::Srgb8, Layout::RGBA});
    CHECK(formatName({Element::Unorm8, Layout::LuminanceAlpha}) == "luminance8_alpha8");
    CHECK_THAT(errorFrom([] { parseFormat("rgba9", {"a.osgcuda", 3}); }), has("a.osgcuda:3: unknown format 'rgba9'"));
}
