// Pipelines within pipelines.
#include "support/Command.h"
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

namespace {

/// result = (scene + offset) * gain. Its local variable has the name of an image outside it.
const std::string scalePipeline = R"([parameters]
gain = { value = 2, min = 0, max = 100 }
offset = 1
[[pass]]
pixel = "const float4 x = make_float4(offset, 0, 0, 0); return scene + x;"
output = "shifted"
[[pass]]
pixel = "shifted * gain"
output = "result"
)";

const std::string twiceScaled = R"([parameters]
factor = 3
second.offset = 5
[images]
x = { format = "r32f", size = [2, 1], initial = 1 }
sum = { format = "r32f", size = [1, 1] }
[[pass]]
pipeline = "parts/scale.osgcuda"
bind = { scene = "x", result = "y", gain = "factor" }
[[pass]]
pipeline = "parts/scale.osgcuda"
name = "second"
bind = { scene = "y", gain = 10 }
[[pass]]
pixel = "second.result.x + scale.shifted.x * 1000 + second.result.width * 10000"
output = "sum"
)";

float firstOf(const osgCuda::Results& results, const std::string& name)
{
    return valuesOf<float>(*results.images.at(name)).at(0);
}

} // namespace

TEST_CASE("A file is used twice, with its own names, sizes and parameters each time, also after it is saved")
{
    const Folder folder;
    folder.write("parts/scale.osgcuda", scalePipeline);
    Node node = new osgCuda::KernelNode;
    node->loadPipeline(folder.write("a.osgcuda", twiceScaled));
    Rig rig;
    rig.add({node});
    // y = (1 + 1) * 3, and second.result = (6 + 5) * 10.
    const osgCuda::Results results = resultsOf(rig, *node, {"y", "sum", "second.shifted", "scale.result"});
    CHECK(firstOf(results, "scale.result") == 6);
    CHECK(valuesOf<float>(*results.images.at("y")) == std::vector<float>{6, 6});
    CHECK(firstOf(results, "second.shifted") == 11);
    CHECK(firstOf(results, "sum") == 22110);
    node->setParameter("second.gain", 20);
    node->setParameter("scale.offset", 2);
    CHECK(firstOf(resultsOf(rig, *node, {"sum"}), "sum") == 23280);

    osgCuda::writePipeline(node->getPipeline(), folder / "b.osgcuda");
    const Node written = new osgCuda::KernelNode;
    written->loadPipeline(folder / "b.osgcuda");
    REQUIRE(osgDB::writeNodeFile(*node, folder / "a.osgb"));
    std::filesystem::remove_all(folder / "parts");
    for (const Node& each : {written, Node(osgDB::readRefFile<osgCuda::KernelNode>(folder / "a.osgb"))}) {
        rig.add({each});
        CHECK(firstOf(resultsOf(rig, *each, {"sum"}), "sum") == 23280);
    }
}

TEST_CASE("Repeats nest, each with its own iteration, and the timings have a row for each pass")
{
    osgCuda::Pipeline inner;
    inner.parameters["outer"].value = 0;
    inner.parameters["extra"].value = 5;
    inner.passes = {osgCuda::pixel("a + 10 * outer + pass.iteration").output("a").repeat(3),
                    osgCuda::pixel("a * 2 + pass.iteration + extra").output("b")};
    osgCuda::Pipeline pipeline;
    pipeline.images["x"] = {"r32f", 1, 1, {}, false, osg::Vec4d(), {}, {}};
    pipeline.passes = {osgCuda::nested(inner, "in")
                           .bind("a", "x")
                           .bind("b", "y")
                           .bind("extra", 0)
                           .bind("outer", "pass.iteration")
                           .repeat(4)
                           .swap("x", "y")};
    float expected = 0;
    for (int i = 0; i < 4; ++i)
        expected = (expected + static_cast<float>(30 * i + 3)) * 2 + static_cast<float>(i);

    const Folder folder;
    osgCuda::writePipeline(pipeline, folder / "a.osgcuda");
    Rig rig;
    for (const osgCuda::Pipeline& each : {pipeline, osgCuda::readPipeline(folder / "a.osgcuda")}) {
        const Node node = new osgCuda::KernelNode;
        node->setPipeline(each);
        node->setTimingEnabled(true);
        rig.add({node});
        CHECK(firstOf(resultsOf(rig, *node, {"x"}, 3), "x") == expected);
        std::vector<std::string> rows;
        for (const osgCuda::Timings::Pass& pass : node->getTimings().passes)
            rows.push_back(pass.name);
        CHECK(rows == std::vector<std::string>{"pass 1.1 (in.pixel)", "pass 1.2 (in.pixel)"});
    }
}

TEST_CASE("A nested callback finds its own names", "[callback][cpu]")
{
    osgCuda::Pipeline inner;
    inner.passes = {osgCuda::callback([](osgCuda::PassContext& pass) {
                        *static_cast<float*>(pass.buffer("own").pointer) +=
                            static_cast<float>(pass.value("pass.iteration")[0]);
                    })
                        .args({"pass.iteration"})
                        .output("own")
                        .runsOnCpu()};
    const Node node = new osgCuda::KernelNode;
    node->setBuffer("total", new osg::FloatArray(1));
    node->addPass(osgCuda::nested(inner, "in").bind("own", "total").repeat(5));
    Rig rig;
    rig.add({node});
    CHECK(valuesOf<float>(*resultsOf(rig, *node, {"total"}).buffers.at("total")) == std::vector<float>{10});
}

TEST_CASE("An edit of a nested file takes over, and keeps what was set on it", "[cpu]")
{
    const Folder folder;
    folder.write("parts/scale.osgcuda", scalePipeline);
    const Node node = new osgCuda::KernelNode;
    node->loadPipeline(folder.write("a.osgcuda", twiceScaled));
    node->setAutoReload(true);
    node->setParameter("scale.offset", 2);
    Rig rig;
    rig.add({node});
    CHECK(firstOf(resultsOf(rig, *node, {"y"}), "y") == 9);
    std::string edited = scalePipeline;
    folder.write("parts/scale.osgcuda", edited.replace(edited.find("shifted * gain"), 14, "shifted - gain * 2"));
    CHECK(eventually([&] { return firstOf(resultsOf(rig, *node, {"y"}), "y") == -3; }));
}

TEST_CASE("The command sets and saves nested names, and a mistake names both files", "[cpu]")
{
    const Folder folder;
    folder.write("parts/scale.osgcuda", scalePipeline);
    succeed({"render", folder.write("a.osgcuda", twiceScaled), "--size", "8x8", "--set", "second.gain=7", "--save",
             "second.result=" + folder / "a.npy"});
    CHECK(pixelsOf<float>(folder / "a.npy") == std::vector<float>{77, 77});

    folder.write("typo.osgcuda", "\n[[pass]]\npixel = 'scene'\noutptu = 'x'");
    folder.write("unknown.osgcuda", "[[pass]]\nfilter = 'box'\ninput = 'nothing'\noutput = 'x'");
    folder.write("syntax.osgcuda", "[[pass]]\npixel = 'scene +'\noutput = 'x'");
    folder.write("back.osgcuda", "[[pass]]\npipeline = './b.osgcuda'");
    folder.write("often.osgcuda", "[[pass]]\npixel = 'scene'\noutput = 'x'\nrepeat = 2000");
    for (int i = 0; i < 15; ++i) {
        const std::string next = "[[pass]]\npipeline = 'n" + std::to_string(i + 1) + ".osgcuda'\n";
        folder.write("n" + std::to_string(i) + ".osgcuda",
                     i < 14 ? next + next + "name = 'again'\n" + next + "name = 'third'" : "");
    }
    const std::string scale = "'parts/scale.osgcuda'\n";
    const std::string included = "b.osgcuda:2: the pipeline is included here";
    for (const auto& [rest, first, second] : std::vector<std::array<std::string, 3>>{
             {"'typo.osgcuda'", "typo.osgcuda:4: unknown key 'outptu'", included},
             {"'unknown.osgcuda'", "unknown.osgcuda:3: 'nothing' is no image", included},
             {"'syntax.osgcuda'", "syntax.osgcuda:2", included},
             {"'back.osgcuda'", "back.osgcuda:2: the pipelines include each other in a cycle", included},
             {"'often.osgcuda'\nrepeat = 1000", "often.osgcuda:4: pass 1.1 (often.pixel) would run 2000000 times",
              included},
             {"'n0.osgcuda'", "at most 1024 passes", included},
             {"'missing.osgcuda'", "b.osgcuda:2: cannot find the pipeline 'missing.osgcuda'", ""},
             {scale + "bind = { gian = 1 }", "b.osgcuda:3: bind: 'scale' has no 'gian'; did you mean 'gain'?", ""},
             {scale + "bind = { gain = 101 }", "b.osgcuda:3: bind gives 'gain' 101, outside its range of 0 to 100", ""},
             {scale + "bind = { gain = 'scene' }",
              "b.osgcuda:3: bind: 'gain' is a parameter of 1 number(s), which 'scene' is not", ""},
             {scale + "[parameters]\nscale.gain = 101", "b.osgcuda:4: 'scale.gain' is 101, outside its range", ""},
             {scale + "bind = { gain = 'g' }\n[parameters]\ng = 1\nscale.gain = 2",
              "b.osgcuda:6: 'scale.gain' is bound to 'g'", ""},
             {scale + "bind = { scene = 1 }", "b.osgcuda:3: bind gives 'scene' 1 number(s), but it is no parameter",
              ""},
             {scale + "bind = { scene = 'left' }", "b.osgcuda:3: 'left' is no image", ""},
             {scale + "[[pass]]\npipeline = " + scale, "b.osgcuda:3: a nested pipeline needs a name of its own", ""}}) {
        const Ran ran = osgcuda({"check", folder.write("b.osgcuda", "[[pass]]\npipeline = " + rest)});
        INFO(rest);
        CHECK(ran.status == 2);
        CHECK_THAT(ran.err, has(first) && has(second));
    }
}
