// Saving a file under a running node, and the times of its passes.
#include "support/Rig.h"

#include <osgCuda/Inspector>
#include <osgCuda/PassContext>

namespace {

/// Red is VALUE from an include, green a parameter, and blue counts the frames.
std::string pipelineWith(const std::string& gain, const std::string& count = "")
{
    return "[parameters]\ngain = " + gain + "\n[images]\ncount = { format = 'r32f', size = [1, 1], persistent = true" +
           count +
           " }\n[[pass]]\npixel = 'count + 1'\noutput = 'count'\n[[pass]]\nsource = 'k.cu'\nkernel = 'k'\n"
           "args = ['result', 'gain', 'count']\noutput = 'result'\n";
}

constexpr const char* kernelText = R"(#include <osgCuda/Kernel.cuh>
#include "value.h"
__global__ void k(osgCuda::Output out, int gain, osgCuda::Input count)
{
    out.write(osgCuda::pixel(), make_float4(VALUE, gain, fmodf(count.read({0, 0}).x, 256), 255) / 255);
})";

/// In a window, where nothing waits for a compile.
struct Workshop
{
    Workshop()
    {
        folder.write("value.h", "#define VALUE 10");
        folder.write("k.cu", kernelText);
        node->loadPipeline(folder.write("a.osgcuda", pipelineWith("1")));
        node->setAutoReload(true);
        rig.add({node});
        REQUIRE(eventually([&] { return frame()[0] == 10; }));
        count = 1;
    }

    Rgba frame()
    {
        rig.frames();
        return rig.pixel(1, 1);
    }

    /// Every frame on the way must be processed, and go on counting.
    void until(const std::function<bool(const Rgba&)>& done)
    {
        const auto next = [&] {
            const Rgba seen = frame();
            ++count;
            REQUIRE(seen[2] == count % 256);
            return done(seen);
        };
        REQUIRE(eventually(next));
    }

    Messages messages;
    Folder folder;
    Node node = new osgCuda::PostProcessNode;
    Rig rig{new Window(Window::traits(4, 4))};
    int count = 0;
};

} // namespace

TEST_CASE("A saved include, kernel or pipeline takes over without a lost frame, and keeps what it did not declare anew")
{
    Workshop shop;
    int calls = 0;
    shop.node->setWaitForCompile(true); // For the application's own change alone.
    const bool runsCallbacks = backendUnderTest() != osgCuda::Backend::Gl;
    if (runsCallbacks)
        shop.node->addPass(osgCuda::callback([&](osgCuda::PassContext&) { ++calls; }).runsOnCpu());
    shop.node->setParameter("gain", 7);
    shop.until([](const Rgba& seen) { return seen[1] == 7; });
    shop.node->setWaitForCompile(false);

    shop.folder.write("value.h", "#define VALUE 20");
    shop.until([](const Rgba& seen) { return seen[0] == 20; });
    std::filesystem::rename(
        shop.folder.write("k.cu~",
                          std::string(kernelText).replace(std::string(kernelText).find("VALUE"), 5, "VALUE + 1")),
        shop.folder / "k.cu");
    shop.until([](const Rgba& seen) { return seen[0] == 21; });
    shop.folder.write("a.osgcuda", pipelineWith("1") +
                                       "[[pass]]\npixel = 'make_float3(0.2f, result.y, result.z)'\noutput = 'result'");
    shop.until([](const Rgba& seen) { return seen[0] == 51 && seen[1] == 7; });
    shop.folder.write("a.osgcuda", pipelineWith("2"));
    shop.until([](const Rgba& seen) { return seen[1] == 2; });
    CHECK(calls == (runsCallbacks ? shop.count - 1 : 0));

    shop.folder.write("a.osgcuda", pipelineWith("3", ", initial = 100"));
    Rgba seen{};
    REQUIRE(eventually([&] { return (seen = shop.frame())[1] == 3; }));
    CHECK(seen[2] == 101);
    for (const std::string& message : shop.messages.all())
        CHECK_THAT(message, has("checks do not cover a callback"));
}

TEST_CASE("A broken edit is one error, while the last good pipeline runs on; mending it clears that")
{
    Workshop shop;
    const auto [file, broken, place] =
        GENERATE(table<std::string, std::string, std::string>({{"value.h", "\n\n#error no", "value.h:3: "},
                                                               {"a.osgcuda", "[[pass", "a.osgcuda:1: "},
                                                               {"a.osgcuda", pipelineWith("1.5"), "a.osgcuda:11: "},
                                                               {"k.cu", "#include \"new.h\"\n", "k.cu:1: "}}));
    const std::string good = contentOf(shop.folder / file);
    shop.folder.write(file, broken);
    shop.until([&](const Rgba&) { return shop.node->getError().has_value(); });
    CHECK_THAT(errorOf(*shop.node), has(place));
    shop.node->setParameter("gain", 5);
    shop.until([](const Rgba& seen) { return seen[0] == 10 && seen[1] == 5; });

    shop.folder.write(file == "k.cu" ? "new.h" : file, good);
    shop.until([&](const Rgba&) { return !shop.node->getError(); });
    CHECK(shop.messages.all().size() == 1);
}

TEST_CASE("The last good pipeline outlasts a broken include, also when other kernels have to be made anew")
{
    Workshop shop;
    shop.folder.write("value.h", "#error no");
    shop.until([&](const Rgba&) { return shop.node->getError().has_value(); });
    shop.node->setWaitForCompile(true);
    // A pixel pass is made for its images' formats.
    const Texture count = sized(1, 1, GL_R16F);
    shop.node->setTexture("count", count);
    shop.node->setParameter("gain", 5);
    const Rgba seen = shop.frame();
    CHECK(seen[0] == 10);
    CHECK(seen[1] == 5);
    CHECK(shop.messages.all().size() == 1);
}

TEST_CASE("An edit that names a file which is not there yet takes over when that arrives")
{
    Workshop shop;
    const bool model = GENERATE(false, true);
    shop.folder.write("a.osgcuda", pipelineWith("2") + (model ? "[scene]\nmodel = 'late/a.osgt'"
                                                              : "[images.late]\nfile = 'late/a.png'"));
    shop.until([&](const Rgba&) { return shop.node->getError().has_value(); });
    shop.folder.write(model ? "late/a.osgt" : "late/a.png",
                      contentOf(dataFile(model ? "harbour.osgt" : "../tests/gallery/scene.png")));
    shop.until([](const Rgba& seen) { return seen[1] == 2; });
    CHECK(errorOf(*shop.node) == "no error");
}

TEST_CASE("A save keeps the application's settings of the scene, but for those that it edits")
{
    Workshop shop;
    osgCuda::Pipeline pipeline = shop.node->getPipeline();
    pipeline.scene.format = "rgba16f";
    pipeline.scene.clear = osg::Vec4(1, 0, 0, 1);
    shop.node->setPipeline(pipeline);
    shop.frame();
    shop.folder.write("a.osgcuda", pipelineWith("2") + "[scene]\nclear = [0, 1, 0]");
    REQUIRE(eventually([&] { return shop.frame()[1] == 2; }));
    CHECK(shop.node->getPipeline().scene.format == "rgba16f");
    CHECK((shop.node->getPipeline().scene.clear == osg::Vec4(0, 1, 0, 1)));
}

TEST_CASE("A file that was broken from the start comes to life, with its new model, in a viewer that draws on demand")
{
    const Messages quiet;
    const Folder folder;
    const Node node = new osgCuda::PostProcessNode;
    node->loadPipeline(folder.write("a.osgcuda", "[[pass]]\npixle = '1'"));
    node->setAutoReload(true);
    Rig rig;
    rig.add({node});
    rig.frames(4);
    CHECK_THAT(errorOf(*node), has("did you mean 'pixel'?"));
    CHECK_FALSE(rig.viewer.checkNeedToDoFrame());

    folder.write("a.osgcuda",
                 "[scene]\nmodel = \"" + dataFile("harbour.osgt") + "\"\n[[pass]]\npixel = '1'\noutput = 'a'");
    CHECK(eventually([&] {
        if (rig.viewer.checkNeedToDoFrame())
            rig.frames();
        return rig.pixel(1, 1) == Rgba{255, 255, 255, 255};
    }));
    CHECK(errorOf(*node) == "no error");
    CHECK(node->getNumChildren() == 1);
}

TEST_CASE("Timings name the passes that ran, tell a slow one from a quick one, and reach the viewer's stats")
{
    const Variable wait("OSGCUDA_WAIT", "0");
    const Node node = postProcessing("scene + 0.5f");
    node->addPass(osgCuda::pixel("result * 0.5f").output("result"));
    node->addPass(osgCuda::pixel("0").output("unused"));
    node->addPass(osgCuda::filter("median").input("result").output("result").setting("radius", 12));
    Rig rig(96, 96);
    rig.add({node});
    rig.frames(4);
    CHECK(node->getTimings().passes.empty());

    osgCuda::inspect(*node);
    rig.frames(4);
    osgCuda::Timings timings;
    const bool told = eventually([&] {
        rig.frames();
        timings = node->getTimings();
        return timings.frameNumber > 8 && timings.passes.at(1).microseconds > 5 * timings.passes.at(0).microseconds;
    });
    CAPTURE(timings.passes.at(0).microseconds, timings.passes.at(1).microseconds);
    REQUIRE(told);
    REQUIRE(timings.passes.size() == 2);
    CHECK(timings.passes[0].name == "passes 1 to 2 (pixel)");
    CHECK(timings.passes[0].microseconds > 0);
    rig.frames();
    double seconds = 0;
    CHECK(rig.viewer.getViewerStats()->getAttribute(timings.frameNumber, "osgCuda pass 4 (median)", seconds));
    CHECK(seconds == Approx(timings.passes[1].microseconds / 1e6));
}

TEST_CASE("A file may appear later, and a new model takes the old one's place among the application's children")
{
    const Messages quiet;
    const Folder folder;
    const Node node = new osgCuda::PostProcessNode;
    node->loadPipeline(folder / "a.osgcuda");
    node->setAutoReload(true);
    Rig rig;
    rig.add({node});
    rig.frames();
    const auto edit = [&](const std::string& model) {
        folder.write("a.osgcuda", "[scene]\nmodel = \"" + dataFile(model) + '"');
        REQUIRE(eventually([&] {
            rig.frames();
            return node->getPipeline().scene.model == dataFile(model);
        }));
    };
    edit("harbour.osgt");
    REQUIRE(node->getNumChildren() == 1);
    const osg::ref_ptr<osg::Node> first = node->getChild(0);
    const osg::ref_ptr<osg::Node> own = new osg::Node;
    node->insertChild(0, own);
    edit("overdraw.osgt");
    REQUIRE(node->getNumChildren() == 2);
    CHECK(node->getChild(0) == own);
    CHECK(node->getChild(1) != first);
}
