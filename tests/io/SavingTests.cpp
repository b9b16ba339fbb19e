// Our nodes in .osgcuda, .osgt and .osgb, read by a process that has never seen them.
#include "support/Command.h"
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

namespace {

namespace fs = std::filesystem;

Bytes rendered(const std::string& model)
{
    const Folder folder;
    succeed({"render", folder.write("show.osgcuda", ""), "--model", model, "--size", "96x54", "--frames", "2", "-o",
             folder / "a.png"});
    return pixelsOf<unsigned char>(folder / "a.png");
}

std::string failureOf(const osg::Node& node, const std::string& file)
{
    const osgDB::ReaderWriter::WriteResult result = osgDB::Registry::instance()->writeNode(node, file, nullptr);
    return result.success() ? "saved" : result.message();
}

/// The graph of the fixtures: it shows (30, 102, 10) in the unit square, through every kind of binding and data.
osg::ref_ptr<osg::Group> boundGraph()
{
    const Texture in = new osg::Texture2D;
    const Texture out = new osg::Texture2D;
    out->setInternalFormat(GL_RGBA8);
    const osg::ref_ptr<osg::Camera> camera = clearing(in, 4, 4, {0, 0.2F, 0, 1});
    camera->setViewMatrix(osg::Matrix::translate(10, 0, 0));
    const Node node = pixelNode(in, out, "make_float3(table.y * points[1].y * z.x, in.y * gain, in.view.m[12] / 255)");
    osgCuda::Pipeline pipeline = node->getPipeline();
    pipeline.images["table"].data = makeImage(1, 1, GL_LUMINANCE, GL_UNSIGNED_BYTE, Bytes{10}.data());
    node->setPipeline(pipeline);
    const std::array<osg::Vec3, 2> points{osg::Vec3(), osg::Vec3(0, 3, 0)};
    node->setBuffer("points", new osg::Vec3Array(2, points.data()));
    node->setParameter("gain", 2);
    node->setCamera("in", camera);
    node->setCameraBuffer("z", camera, osg::Camera::DEPTH_BUFFER);
    node->setDrawCamera(camera);
    node->setOncePerFrame(true);
    osg::ref_ptr<osg::Group> graph = new osg::Group;
    for (const osg::ref_ptr<osg::Node>& child :
         std::initializer_list<osg::ref_ptr<osg::Node>>{node, camera, showing(out)})
        graph->addChild(child);
    return graph;
}

Rgba colourOf(const osg::ref_ptr<osg::Node>& graph)
{
    REQUIRE(graph);
    Rig rig;
    rig.add({graph});
    rig.frames();
    return rig.pixel(8, 8);
}

} // namespace

TEST_CASE("What osgconv makes of a shipped pipeline renders the same, and an .osgb needs only what its kernels include")
{
    const std::string pipeline = dataFile(GENERATE("thermal.osgcuda", "panorama.osgcuda"));
    INFO(pipeline);
    const Bytes expected = rendered(pipeline);
    const Folder folder;
    const Variable plugins("OSG_LIBRARY_PATH", pluginPath());
    std::string from = pipeline;
    for (const char* name : {"first.osgcuda", "second.osgt", "third.osgb", "fourth.osgcuda"}) {
        INFO(name);
        const Ran ran = run({"osgconv", from, folder / name});
        REQUIRE(ran.status == 0);
        CHECK((rendered(from = folder / name) == expected));
    }
    const Folder elsewhere;
    if (pipeline != dataFile("thermal.osgcuda"))
        CHECK((rendered(elsewhere.write("deep/er/moved.osgb", contentOf(folder / "third.osgb"))) == expected));
}

TEST_CASE("A KernelNode keeps its textures, cameras, data and settings, before and after it has run")
{
    const Messages messages;
    const Folder folder;
    const osg::ref_ptr<osg::Group> graph = boundGraph();
    for (const char* name : {"a.osgt", "a.osgb", "b.osgt", "b.osgb"}) {
        INFO(name);
        REQUIRE(failureOf(*graph, folder / name) == "saved");
        CHECK(colourOf(osgDB::readRefNodeFile(folder / name)) == Rgba{30, 102, 10, 255});
        CHECK(colourOf(graph) == Rgba{30, 102, 10, 255});
    }
    CHECK(messages.all() == none);
    if (const char* keep = std::getenv("OSGCUDA_FIXTURES")) // For a new version's files.
        for (const char* name : {"a.osgt", "a.osgb"})
            fs::copy_file(folder / name, fs::path(keep) / name);
}

TEST_CASE("The files of version 1 open whole")
{
    for (const char* name : {"graph.osgt", "graph.osgb"})
        CHECK(colourOf(osgDB::readRefNodeFile(testFile("io/version1/") + name)) == Rgba{30, 102, 10, 255});
    for (const char* name : {"effect.osgcuda", "effect.osgt", "effect.osgb"})
        CHECK(colourOf(osgDB::readRefNodeFile(testFile("io/version1/") + name)) == Rgba{60, 102, 7, 255});
}

TEST_CASE("What a file cannot hold is an error, and a .osgcuda that exists stays as it was")
{
    const Folder folder;
    const std::string file = folder.write(GENERATE("a.osgcuda", "a.osgt", "a.osgb"), "old");
    Rig rig;
    const Node node = postProcessing("scene");
    node->addChild(new osg::Group);
    std::string cause;
    SECTION("a callback")
    {
        node->addPass(osgCuda::callback([](osgCuda::PassContext&) {}));
        cause = "callback pass";
    }
    SECTION("a pointer")
    {
        node->setParameter("p", osgCuda::Value::devicePointer(&cause));
        cause = "device pointer";
    }
    SECTION("the viewer's camera")
    {
        node->setCameraBuffer("window", rig.viewer.getCamera(), osg::Camera::COLOR_BUFFER);
        cause = file.back() == 'a' ? "save this graph as .osgt" : "viewer's own camera";
    }
    CHECK_THAT(failureOf(*node, file), has(cause));
    CHECK(folder.names().size() == 1);
    if (file.back() == 'a')
        CHECK(contentOf(file) == "old");
}

TEST_CASE("A grey picture as the scene still lets passes write colour after a save")
{
    const Folder folder;
    const osg::ref_ptr<osg::Node> node = osgDB::readRefNodeFile(
        folder.write("a.osgcuda", "[images]\nscene = { file = \"" + testFile("files/pictures/grey.png") +
                                      "\" }\n[[pass]]\npixel = 'make_float3(1, 0, 0)'\noutput = 'result'"));
    REQUIRE(node);
    REQUIRE(failureOf(*node, folder / "a.osgt") == "saved");
    CHECK(colourOf(osgDB::readRefNodeFile(folder / "a.osgt")) == Rgba{255, 0, 0, 255});
}

TEST_CASE("A node of a newer version, or a file that is cut short, is refused")
{
    const Messages quiet;
    const Folder folder;
    std::string text = contentOf(testFile("io/version1/effect.osgt"));
    const std::string mark = "Pipeline 1 {";
    text.replace(text.find(mark), mark.size(), "Pipeline 99 {");
    CHECK_THAT(osgDB::Registry::instance()->readNode(folder.write("new.osgt", text), nullptr).message(),
               has("it needs a newer one"));
    const std::string binary = contentOf(testFile("io/version1/effect.osgb"));
    CHECK_FALSE(osgDB::readRefNodeFile(folder.write("cut.osgb", binary.substr(0, binary.find("[[pass]]")))));
}
