// The fft filter against the sum that defines it, in doubles.
#include "support/Rig.h"

#include <complex>

namespace {

using Signal = std::vector<std::complex<double>>;

Signal transformed(const Signal& in, std::size_t length, std::size_t stride, bool inverse)
{
    Signal roots;
    roots.reserve(length);
    for (std::size_t k = 0; k < length; ++k)
        roots.push_back(
            std::polar(inverse ? 1.0 / static_cast<double>(length) : 1,
                       (inverse ? 2 : -2) * osg::PI * static_cast<double>(k) / static_cast<double>(length)));
    Signal out(in.size());
    for (std::size_t i = 0; length > 0 && i < in.size(); ++i)
        for (std::size_t k = i / stride % length, n = 0; n < length; ++n)
            out[i] += in[i - k * stride + n * stride] * roots[k * n % length];
    return out;
}

std::vector<float> noiseOf(std::size_t count)
{
    std::vector<float> values;
    for (const unsigned char byte : randomBytes(count))
        values.push_back(static_cast<float>(byte) / 128 - 1);
    return values;
}

Signal signalOf(const std::vector<float>& values, std::size_t lanes, std::size_t channel = 0)
{
    Signal signal;
    for (std::size_t i = 0; i < values.size(); i += lanes)
        signal.emplace_back(values[i + channel], lanes == 2 ? values[i + 1] : 0);
    return signal;
}

/// Relative to the largest value.
double differenceOf(const osg::BufferData& result, const Signal& expected)
{
    const Signal seen = signalOf(valuesOf<float>(result), 2);
    REQUIRE(seen.size() == expected.size());
    double worst = 0;
    double largest = 0;
    for (std::size_t i = 0; i < seen.size(); ++i) {
        worst = std::abs(seen[i] - expected[i]) <= worst ? worst : std::abs(seen[i] - expected[i]);
        REQUIRE(!std::isnan(worst));
        largest = std::max(largest, std::abs(expected[i]));
    }
    return worst / largest;
}

} // namespace

TEST_CASE("fft transforms images of any size, both ways, in one and two dimensions")
{
    Rig rig;
    const Node node = new osgCuda::KernelNode;
    node->addPass(osgCuda::filter("fft").input("in").output("both").setting("inverse", "back"));
    node->addPass(
        osgCuda::filter("fft").input("in").output("rows").setting("inverse", "back").setting("dimensions", 1));
    rig.add({node});
    for (const auto& [width, height] : {std::pair<std::size_t, std::size_t>(128, 32), {45, 14}, {143, 37}, {1, 1}}) {
        const std::vector<float> values = noiseOf(2 * width * height);
        node->setImage("in",
                       makeImage(static_cast<int>(width), static_cast<int>(height), GL_RG, GL_FLOAT, values.data()));
        for (const bool inverse : {false, true}) {
            INFO(width << "x" << height << (inverse ? " inverse" : ""));
            node->setParameter("back", inverse ? 1 : 0);
            const osgCuda::Results results = resultsOf(rig, *node, {"both", "rows"});
            const Signal rows = transformed(signalOf(values, 2), width, 1, inverse);
            CHECK(differenceOf(*results.images.at("rows"), rows) < 1e-5);
            CHECK(differenceOf(*results.images.at("both"), transformed(rows, height, width, inverse)) < 1e-5);
        }
    }
}

TEST_CASE("fft takes a channel of a picture, and a buffer, as real")
{
    const std::vector<float> values = noiseOf(2018); // Twice a prime.
    const Node node = new osgCuda::KernelNode;
    node->setImage("picture", makeImage(16, 1, GL_RGBA, GL_FLOAT, values.data()));
    node->setBuffer("samples", new osg::FloatArray(values.begin(), values.end()));
    node->addPass(osgCuda::filter("fft").input("picture").output("blue").setting("channel", 2));
    node->addPass(osgCuda::filter("fft").input("samples").output("spectrum"));
    Rig rig;
    rig.add({node});
    const osgCuda::Results results = resultsOf(rig, *node, {"blue", "spectrum"});
    CHECK(differenceOf(*results.images.at("blue"),
                       transformed(signalOf({values.begin(), values.begin() + 64}, 4, 2), 16, 1, false)) < 1e-5);
    CHECK(differenceOf(*results.buffers.at("spectrum"), transformed(signalOf(values, 1), values.size(), 1, false)) <
          1e-5);
}

TEST_CASE("fft refuses what it cannot transform", "[cpu]")
{
    const auto with = [](const std::string& buffer, const std::string& more = "") {
        return errorOfPipeline("[buffers]\na = { initial = 1, " + buffer +
                               " }\n[[pass]]\nfilter = 'fft'\ninput = 'a'\noutput = 'b'\n" + more);
    };
    CHECK_THAT(with("type = 'int', count = 4"), has(":5: pass 1 (fft) takes buffers of float or float2"));
    CHECK_THAT(with("type = 'float', count = 65537"), has("no prime factor above 32768"));
    CHECK_THAT(with("type = 'float', count = 4", "dimensions = 2"),
               has(":7: pass 1 (fft): a buffer has one dimension"));
    CHECK_THAT(with("type = 'float', count = 4", "inverse = 3"), has("inverse must be true or false"));
}
