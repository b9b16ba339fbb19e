// What the planner decides, as kernels see it.
#include "support/Rig.h"

#include <osgCuda/Counters>

TEST_CASE("Over a prime count, a kernel that cannot stray gets full blocks")
{
    const Messages messages;
    CHECK(outputOf<float>(R"(
buffers.work = { type = "int", count = 10007, initial = 0 }
images.out = { size = [1, 1], format = "r32f" }
[[pass]]
code = """#include <osgCuda/Kernel.cuh>
__global__ void k(osgCuda::Output out) { out.write(osgCuda::pixel(), make_float4(blockDim.x)); }"""
kernel = "k"
args = ["out"]
output = "out"
over = "work"
)") == std::vector{256.0F});
    CHECK(messages.all() == none);
}

TEST_CASE(
    "Over a prime count, a kernel with a pointer gets just that many threads, and one warning unless it has a block")
{
    const bool hasBlock = GENERATE(false, true);
    const Messages messages;
    const std::string pipeline = R"(
buffers.work = { type = "uchar", count = 1009, initial = 0 }
buffers.out = { type = "int", count = 1 }
[[pass]]
code = "__global__ void k(int* out, int) { atomicAdd(out, 1); }"
kernel = "k"
args = ["out", "work.count"]
output = "out"
over = "work.count"
)";
    CHECK(outputOf<int>(pipeline + (hasBlock ? "block = [256]" : ""), 3) == std::vector{hasBlock ? 1024 : 1009});
    REQUIRE(messages.all().size() == (hasBlock ? 0 : 1));
    if (!hasBlock)
        CHECK_THAT(messages.all()[0], has("pass 1 (k) runs slowly, in blocks of 1") && has("'work.count'"));
}

TEST_CASE("A pass that nobody reads runs if its compiled code prints or asserts, whatever its text says")
{
    const auto [code, runs] = GENERATE(table<std::string, bool>(
        {{"/* printf, assert */ return 1;", false},
         {"static_assert(true, \"\"); return 1;", false},
         {"\n#define SAY(a, b) a##b\nif (pixel.x > 99) SAY(print, f)(\"%d\", pixel.x); return 1;", true},
         {"\n#define HOLD(a, b) a##b\nHOLD(ass, ert)(pixel.x < 99); return 1;", true}}));
    const Node node = new osgCuda::KernelNode;
    node->addPass(osgCuda::pixel(code).output("unread"));
    Rig rig;
    rig.add({node});
    rig.frames();
    const std::uint64_t before = osgCuda::getCounters().launches;
    rig.frames();
    CHECK(errorOf(*node) == "no error");
    CHECK(osgCuda::getCounters().launches - before == (runs ? 1 : 0));
}

TEST_CASE("Pixel code is an expression or a body by its own statements, and stands alone only for a real directive")
{
    const std::string code = GENERATE(as<std::string>(), "[&] { return 0.5f; }()", "[&] { return 0.5f; }(); // return",
                                      "'\"' * 0 + 0.5f /* # */", "sizeof(\"\\\" return #\") * 0 + 0.5f",
                                      "if (pixel.x >= 0) { return 0.5f; } else { return 0; }",
                                      "const auto f = [] { return 0.5f; }; return f();", "{ return 0.5f; }");
    INFO(code);
    const Node node = new osgCuda::KernelNode;
    osgCuda::Pipeline pipeline;
    pipeline.images["a"].format = pipeline.images["b"].format = "r32f";
    pipeline.passes = {osgCuda::pixel(code).output("a"), osgCuda::pixel("a * 3").output("b")};
    node->setPipeline(pipeline);
    Rig rig;
    rig.add({node});
    const std::uint64_t before = osgCuda::getCounters().launches;
    CHECK(valuesOf<float>(*resultsOf(rig, *node, {"b"}).images.at("b")).at(0) == 1.5F);
    CHECK(osgCuda::getCounters().launches - before == 1);
}
