// A running node, while the application changes things around it.
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <atomic>

#include <thread>

using Viewer = osgViewer::Viewer;

namespace {

/// Collects the first float of the image "out" in each frame.
void collect(osgCuda::KernelNode& node, std::vector<float>& values)
{
    node.setResultCallback({"out"}, [&values](const osgCuda::Results& r) {
        values.push_back(valuesOf<float>(*r.images.at("out")).at(0));
    });
}

/// With "out" as one persistent float.
Node nodeWith(const osgCuda::Pass& pass)
{
    osgCuda::Pipeline pipeline;
    pipeline.images["out"] = {"r32f", 1, 1, 1, true, {}, nullptr, {}};
    pipeline.passes = {pass};
    Node node = new osgCuda::KernelNode;
    node->setPipeline(pipeline);
    return node;
}

} // namespace

TEST_CASE("A node below a PostProcessNode keeps one state, in a threaded viewer and through a resize")
{
    const Messages messages;
    std::vector<float> counts;
    const Node inner = nodeWith(osgCuda::pixel("out + 1").output("out"));
    collect(*inner, counts);
    const Node outer = new osgCuda::PostProcessNode;
    outer->addChild(inner);
    Rig rig(16, 16, Viewer::DrawThreadPerContext);
    rig.add({outer});
    rig.frames(3);
    inner->flushResults();
    rig.viewer.getCamera()->setViewport(0, 0, 8, 8);
    rig.frames(2);
    inner->flushResults();
    CHECK(counts == std::vector<float>{1, 2, 3, 4, 5});
    CHECK(messages.all().empty());
}

TEST_CASE("Video that only a kernel reads is frame N's in frame N, however slow the draw")
{
    std::vector<float> seen;
    const osg::ref_ptr<osg::Image> video = makeImage(1, 1, GL_RGB, GL_UNSIGNED_BYTE, Bytes(3).data());
    const Node node = nodeWith(osgCuda::pixel("rintf(255 * in.x)").output("out"));
    node->setTexture("in", new osg::Texture2D(video));
    collect(*node, seen);
    const osg::ref_ptr<osg::Camera> slow = clearing(new osg::Texture2D, 1, 1, {});
    slow->setFinalDrawCallback(
        calling([](osg::RenderInfo&) { std::this_thread::sleep_for(std::chrono::milliseconds(15)); }));
    Rig rig(16, 16, Viewer::DrawThreadPerContext);
    rig.add({slow, node});
    for (unsigned char frame = 1; frame <= 6; ++frame) {
        video->data()[0] = frame;
        video->dirty();
        rig.frames();
    }
    node->flushResults();
    CHECK(seen == std::vector<float>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("A node goes on after its camera was masked off, or had its callbacks replaced")
{
    const Messages quiet;
    std::vector<float> seen;
    const Texture in = new osg::Texture2D;
    const osg::ref_ptr<osg::Camera> camera = clearing(in, 2, 2, {});
    const Node node = nodeWith(osgCuda::pixel("in.view.m[12]").output("out"));
    node->setTexture("in", in);
    node->setCamera("in", camera);
    if (GENERATE(false, true))
        node->setDrawCamera(camera);
    collect(*node, seen);
    Rig rig;
    rig.add({node, camera});
    for (int frame = 0; frame < 4; ++frame) {
        camera->setNodeMask(frame == 0 ? 0 : ~0U);
        camera->setViewMatrix(osg::Matrix::translate(frame, 0, 0));
        if (frame == 2) {
            camera->setFinalDrawCallback(calling([](osg::RenderInfo&) {}));
            camera->setCullCallback(new osg::NodeCallback);
        }
        rig.frames();
    }
    const auto start = std::chrono::steady_clock::now();
    node->flushResults();
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(5));
    CHECK(seen == std::vector<float>{1, 2, 3});
}

TEST_CASE("Kernel files and their includes are read again with a new pipeline, and only then")
{
    const Folder folder;
    std::vector<float> seen;
    folder.write("value.h", "#define VALUE 1");
    const std::string file =
        folder.write("k.cu", "#include \"value.h\"\n__global__ void k(float* out) { *out = VALUE; }");
    const Node node = nodeWith(osgCuda::kernel(file, "k").args({"out"}).output("out"));
    collect(*node, seen);
    Rig rig;
    rig.add({node});
    rig.frames();
    folder.write("value.h", "#define VALUE 2");
    node->setPipeline(node->getPipeline());
    rig.frames();
    std::filesystem::remove(file);
    node->setParameter("unused", 1);
    rig.frames();
    node->flushResults();
    CHECK(seen == std::vector<float>{1, 2, 2});
}

TEST_CASE("A callback keeps its state while a buffer grows", "[callback]")
{
    int calls = 0;
    const osg::ref_ptr<osg::FloatArray> values = new osg::FloatArray;
    const Node node = new osgCuda::KernelNode;
    node->setBuffer("values", values);
    node->addPass(osgCuda::callback([&](osgCuda::PassContext& pass) { calls = ++pass.state<int>(); })
                      .args({"values"})
                      .runsOnCpu());
    Rig rig;
    rig.add({node});
    for (int frame = 0; frame < 4; ++frame, values->push_back(1))
        rig.frames();
    CHECK(calls == 4);
}

TEST_CASE("Bare outputs that are bound in turn both follow the input")
{
    Rig rig;
    const std::array<Texture, 2> outputs{new osg::Texture2D, new osg::Texture2D};
    const Node node = pixelNode(nullptr, nullptr);
    rig.add({node});
    for (const int size : {8, 16}) {
        node->setTexture("in", rig.texture(size, size, GL_RGBA8));
        for (const Texture& output : outputs) {
            node->setTexture("out", output);
            rig.frames();
            CHECK(output->getTextureWidth() == size);
        }
    }
}

TEST_CASE("Results go on arriving once an error has cleared by itself")
{
    const Messages quiet;
    std::vector<float> seen;
    const Texture video = new osg::Texture2D;
    const Node node = nodeWith(osgCuda::pixel("in").output("out"));
    node->setTexture("in", video);
    collect(*node, seen);
    Rig rig;
    rig.add({node});
    rig.frames(3);
    REQUIRE(node->getError());
    video->setImage(makeImage(1, 1, GL_RGB, GL_UNSIGNED_BYTE, Bytes(3, 255).data()));
    CHECK(eventually([&] { return rig.frames(), !seen.empty(); }));
}

TEST_CASE("With a slave camera that draws first, a node runs from its callback, or once a frame before it",
          "[callback]")
{
    const Viewer::ThreadingModel threading = GENERATE(from_range(threadingModels));
    const bool hooked = GENERATE(false, true);
    std::vector<float> seen;
    std::atomic<int> runs{0};
    const Node node = nodeWith(osgCuda::pixel("out + 1").output("out"));
    node->addPass(osgCuda::callback([&](osgCuda::PassContext&) { ++runs; }).runsOnCpu());
    collect(*node, seen);
    Rig rig(16, 16, threading);
    rig.add({node});
    const osg::ref_ptr<osg::Camera> slave = clearing(new osg::Texture2D, 4, 4, {});
    slave->setGraphicsContext(rig.viewer.getCamera()->getGraphicsContext());
    std::atomic<int> late{0};
    slave->addFinalDrawCallback(calling([&](osg::RenderInfo& info) {
        late += runs < static_cast<int>(info.getState()->getFrameStamp()->getFrameNumber()) ? 1 : 0;
    }));
    rig.viewer.addSlave(slave, !hooked);
    node->setOncePerFrame(!hooked);
    node->setDrawCamera(hooked ? slave.get() : nullptr);
    rig.frames(5);
    const auto start = std::chrono::steady_clock::now();
    node->flushResults();
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(5));
    CHECK(seen.size() >= (hooked ? 4U : 5U));
    CHECK(seen.back() == static_cast<float>(seen.size()));
    CHECK((hooked || (late == 0 && runs == 5)));
}

TEST_CASE("A node loses no frame when its cull and its camera's draw take turns to come first")
{
    struct Cull : osg::NodeCallback
    {
        void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
        {
            const unsigned frame = visitor->getFrameStamp()->getFrameNumber();
            eventually([&] { return frame % 2 == 1 || drawn > frame; });
            traverse(node, visitor);
            culled = frame + 1;
        }
        std::atomic<unsigned> culled{0}, drawn{0}; ///< How many frames.
    };
    const osg::ref_ptr<Cull> order = new Cull;
    std::vector<float> seen;
    const Node node = nodeWith(osgCuda::pixel("number").output("out"));
    collect(*node, seen);
    Rig rig(16, 16, Viewer::CullThreadPerCameraDrawThreadPerContext);
    rig.add({node});
    rig.root->setCullCallback(order);
    const osg::ref_ptr<osg::Camera> slave = clearing(new osg::Texture2D, 4, 4, {});
    slave->setGraphicsContext(rig.viewer.getCamera()->getGraphicsContext());
    rig.viewer.addSlave(slave, false);
    slave->setPreDrawCallback(calling([&](osg::RenderInfo& info) {
        const unsigned frame = info.getState()->getFrameStamp()->getFrameNumber();
        eventually([&] { return frame % 2 == 0 || order->culled > frame; });
    }));
    node->setDrawCamera(slave);
    slave->addFinalDrawCallback(
        calling([&](osg::RenderInfo& info) { order->drawn = info.getState()->getFrameStamp()->getFrameNumber() + 1; }));
    for (int number = 0; number < 7; ++number) {
        node->setParameter("number", number);
        rig.frames();
    }
    node->flushResults();
    CHECK(seen == std::vector<float>{0, 1, 2, 3, 4, 5});
}
