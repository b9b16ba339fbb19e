#include "support/Rig.h"

#include <osgCuda/Counters>

#include <cmath>

namespace {

struct Outcome
{
    Bytes pixels;
    std::uint64_t launches = 0;
    std::uint64_t bytes = 0;
};

/// With `apart`, a kernel stands between all passes, so that none can fuse. Its launches do not count.
Outcome run(osgCuda::Pipeline pipeline, bool apart)
{
    pipeline.buffers["turns"] = {"int", 1, 0, true, {}, nullptr, {}};
    const std::size_t gaps = apart ? pipeline.passes.size() - 1 : 0;
    for (std::size_t i = gaps; i > 0; --i)
        pipeline.passes.insert(
            pipeline.passes.begin() + static_cast<long>(i),
            osgCuda::kernelCode("__global__ void k(int* turns) { ++*turns; }", "k").args({"turns"}).output("turns"));
    const Node node = new osgCuda::KernelNode;
    node->setPipeline(pipeline);
    Rig rig(37, 19);
    rig.add({node});
    const std::uint64_t before = osgCuda::getCounters().launches;
    const Bytes pixels = valuesOf<unsigned char>(*resultsOf(rig, *node, {"out"}, 2).images.at("out"));
    return {pixels, (osgCuda::getCounters().launches - before) / 2 - gaps, osgCuda::getCounters().liveBytes};
}

osgCuda::Pipeline withInput()
{
    osgCuda::Pipeline pipeline;
    pipeline.images["in"].data =
        makeImage(37, 19, GL_RGBA, GL_UNSIGNED_BYTE, randomBytes(std::size_t{4} * 37 * 19).data());
    return pipeline;
}

} // namespace

TEST_CASE("Fused passes round each intermediate to its format")
{
    osgCuda::Pipeline pipeline = withInput();
    pipeline.images["red"].format = "r8";
    pipeline.passes = {osgCuda::pixel("in / 7").output("dim"), osgCuda::pixel("dim * 9").output("red"),
                       osgCuda::pixel("red * 0.25f + dim").output("out")};
    const Outcome fused = run(pipeline, false);
    CHECK(fused.launches == 1);
    const Bytes in = valuesOf<unsigned char>(*pipeline.images["in"].data);
    for (std::size_t i = 0; i < in.size(); ++i) {
        const double dim = std::round(in[i] / 7.0);
        const double red = i % 4 == 0 ? std::min(9 * dim, 255.0) : i % 4 == 3 ? 255 : 0;
        REQUIRE(std::abs(fused.pixels[i] - (red / 4 + dim)) <= 0.5);
    }
}

TEST_CASE("Fused and unfused passes agree to the bit, through formats of every kind")
{
    osgCuda::Pipeline pipeline = withInput();
    pipeline.images["out"] = {"rgba32f", 0, 0, {}, true, {}, nullptr, {}};
    pipeline.images["small"].scale = 0.5;
    pipeline.parameters["gain"].value = 1.37;
    pipeline.passes = {osgCuda::pixel("in").output("small")};
    for (const std::string format :
         {"rgba32f", "rgba8", "rgba16f", "rg16", "srgb8_alpha8", "rgb8_snorm", "r32i", "luminance8"}) {
        pipeline.images[format].format = format;
        pipeline.passes.push_back(osgCuda::pixel("(in - 0.2f) * gain").output(format));
        pipeline.passes.push_back(osgCuda::pixel(format + " + out + small").output("out"));
    }
    const Outcome fused = run(pipeline, false);
    const Outcome apart = run(pipeline, true);
    CHECK(fused.launches == 2);
    CHECK(apart.launches == 17);
    CHECK(fused.pixels == apart.pixels);
    CHECK(fused.bytes < apart.bytes);
}

TEST_CASE("A long chain needs the memory of a short one, and more passes than a kernel can take still run")
{
    const auto chain = [](int length) {
        osgCuda::Pipeline pipeline = withInput();
        for (int i = 0; i < length; ++i)
            pipeline.passes.push_back(osgCuda::filter("dilate")
                                          .input(i == 0 ? "in" : "i" + std::to_string(i))
                                          .output("i" + std::to_string(i + 1)));
        pipeline.passes.push_back(osgCuda::pixel("i" + std::to_string(length) + " * 0").output("out"));
        for (int i = 0; i < 2 * length; ++i)
            pipeline.passes.push_back(osgCuda::pixel("out + 1 / 255.0f").output("out"));
        return run(pipeline, false);
    };
    CHECK(chain(40).pixels == Bytes(std::size_t{4} * 37 * 19, 80));
    const Variable unchecked("OSGCUDA_CHECKED", "0"); // With checks, each pass has memory for its report.
    CHECK(chain(40).bytes == chain(4).bytes);
}

TEST_CASE("A pass whose result nobody uses does not run, but its mistakes are reported")
{
    osgCuda::Pipeline pipeline = withInput();
    pipeline.passes = {osgCuda::pixel("0").output("out"), osgCuda::filter("median").input("in").output("a"),
                       osgCuda::pixel("a").output("b"), osgCuda::pixel("in").output("out")};
    const Outcome outcome = run(pipeline, true);
    CHECK(outcome.launches == 1);
    CHECK(outcome.pixels == valuesOf<unsigned char>(*pipeline.images["in"].data));
    CHECK_THAT(errorOfPipeline("[[pass]]\npixel = '1'\noutput = 'a'\n[[pass]]\npixel = 'oops'\noutput = 'b'"),
               has("test.osgcuda:5: "));
}

TEST_CASE("A mistake in a fused pass is reported at its own line, and a macro stays in its pass")
{
    const std::string start =
        "[images]\nout = { format = 'r32f', size = [1, 1], persistent = true }\n[[pass]]\noutput = 'out'\n";
    CHECK_THAT(
        errorOfPipeline(
            start + "pixel = '1'\n[[pass]]\npixel = 'out +'\noutput = 'out'\n[[pass]]\npixel = 'out'\noutput = 'out'"),
        has("test.osgcuda:7: "));
    CHECK(outputOf<float>(start + "pixel = '''\n#define two 5\nreturn two;'''\n[[pass]]\npixel = 'float two = L; "
                                  "return out * two;'\noutput = 'out'\ndefines = { L = 2 }") == std::vector<float>{10});
}

TEST_CASE("A pixel pass that can end without a value is refused")
{
    const std::string code = GENERATE("if (pixel.x > 1) return 1.0f;", "if (pixel.x > 1) return; return 1.0f;");
    CHECK_THAT(errorOfPipeline("[[pass]]\npixel = '" + code + "'\noutput = 'out'"), has("test.osgcuda:2: "));
}
