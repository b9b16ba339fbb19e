// Nodes among the other things that a scene graph and its viewer do.
#include "support/Probe.h"

#include <osgCuda/Counters>
#include <osgCuda/PassContext>

#include <osg/MatrixTransform>
#include <osgGA/TrackballManipulator>
#include <osgUtil/LineSegmentIntersector>
#include <osgUtil/Optimizer>
#include <osgViewer/ViewerEventHandlers>

namespace {

constexpr const char* inverse = "1 - make_float3(in)";

std::uint64_t launches()
{
    return osgCuda::getCounters().launches;
}

} // namespace

TEST_CASE("Every callback of a camera runs once and in order, also around osgviewer's screen capture", "[callback]")
{
    struct Capture : osgViewer::ScreenCaptureHandler::CaptureOperation
    {
        void operator()(const osg::Image& image, unsigned /*contextID*/) override
        {
            greens.push_back(image.getColor(1, 1).g());
        }
        std::vector<float> greens;
    };
    std::string order;
    const auto noting = [&](char mark) { return calling([&order, mark](osg::RenderInfo&) { order += mark; }); };
    const auto node = [&](char mark) {
        Node made = new osgCuda::KernelNode;
        made->addPass(osgCuda::callback([&order, mark](osgCuda::PassContext&) { order += mark; }).runsOnCpu());
        return made;
    };
    Rig rig;
    osg::Camera* camera = rig.viewer.getCamera();
    const Node first = node('1');
    const Node second = node('2');
    camera->addFinalDrawCallback(noting('a'));
    first->setDrawCamera(camera);
    camera->addFinalDrawCallback(noting('b'));
    second->setDrawCamera(camera);
    rig.add({first, second, postProcessing("1 - scene")});
    rig.frames(2);
    CHECK(std::exchange(order, "") == "a1b2a1b2");

    // The handler replaces the whole chain for a frame, and then clears it.
    const osg::ref_ptr<Capture> capture = new Capture;
    const osg::ref_ptr<osgViewer::ScreenCaptureHandler> handler = new osgViewer::ScreenCaptureHandler(capture);
    handler->captureNextFrame(rig.viewer);
    rig.frames(3);
    CHECK(order == "121212");
    CHECK(capture->greens == std::vector<float>{1});
}

TEST_CASE("The Optimizer leaves the picture as it was, with any of its passes")
{
    const Messages quiet;
    const Texture in = new osg::Texture2D;
    const Texture out = new osg::Texture2D;
    const osg::ref_ptr<osg::MatrixTransform> moved = new osg::MatrixTransform(osg::Matrix::translate(0.5, 0, 0));
    moved->setDataVariance(osg::Object::STATIC);
    const Node effect = postProcessing("make_float3(scene.z, scene.y, scene.x)");
    effect->addChild(showing(out, 0, 0.5));
    moved->addChild(effect);
    const osg::ref_ptr<osg::Group> lonely = new osg::Group;
    lonely->addChild(pixelNode(in, out, inverse));
    Rig rig;
    rig.add({clearing(in, 4, 4, {1, 0, 0, 1}), lonely, moved, showing(in, 0, 0.5)});

    using Optimizer = osgUtil::Optimizer;
    // The one that is left out moves no drawable that lacks a Geode, under whatever group.
    Optimizer().optimize(rig.root, GENERATE(as<unsigned>(), Optimizer::DEFAULT_OPTIMIZATIONS,
                                            Optimizer::ALL_OPTIMIZATIONS &
                                                ~Optimizer::FLATTEN_STATIC_TRANSFORMS_DUPLICATING_SHARED_SUBGRAPHS));
    rig.frames();
    CHECK(rig.pixel(2, 8) == Rgba{255, 0, 0, 255});
    CHECK(rig.pixel(13, 8) == Rgba{255, 255, 0, 255});
}

TEST_CASE("A copy of a running node has its own parameters and state; a deep one has its own arrays and children too")
{
    const bool deep = GENERATE(false, true);
    const osg::ref_ptr<osg::FloatArray> steps = new osg::FloatArray(1);
    steps->front() = 1;
    const Node original = remembering("result + (steps[0] + more) / 255");
    original->setBuffer("steps", steps);
    original->setParameter("more", 0);
    original->addChild(new osg::Group);
    Rig rig;
    rig.add({original});
    rig.frames(5);

    const Node copy = osg::clone(original.get(), deep ? osg::CopyOp::DEEP_COPY_ALL : osg::CopyOp::SHALLOW_COPY);
    CHECK(std::string(copy->className()) == "PostProcessNode");
    CHECK(copy->getNumChildren() == 1);
    CHECK((copy->getChild(0) == original->getChild(0)) == !deep);
    copy->setParameter("more", 10);
    steps->front() = 2;
    steps->dirty();
    rig.frames();
    CHECK(rig.pixel(1, 1)[0] == 7);
    rig.root->setChild(0, copy);
    rig.frames();
    CHECK(rig.pixel(1, 1)[0] == (deep ? 11 : 12));
}

TEST_CASE("With several parents, a KernelNode runs once and a PostProcessNode shows its children under each")
{
    const Messages messages;
    Rig rig(16, 16, GENERATE(from_range(threadingModels)));
    // With an image, it also makes the viewer wait, which must not count once for each parent.
    const Texture in = new osg::Texture2D(makeImage(1, 1, GL_RGB, GL_UNSIGNED_BYTE, Bytes{255, 0, 0}.data()));
    const Texture out = sized(4, 4);
    const Node node = pixelNode(in, out, inverse);
    if (GENERATE(false, true)) {
        rig.add({clearing(new osg::Texture2D, 1, 1, {})});
        node->setDrawCamera(rig.root->getChild(0)->asCamera());
    }
    const Node effect = postProcessing("scene");
    effect->addChild(showing(out, 0, 0.25));
    for (const double x : {0.0, 0.75}) {
        const osg::ref_ptr<osg::MatrixTransform> parent = new osg::MatrixTransform(osg::Matrix::translate(x, 0, 0));
        parent->addChild(node);
        parent->addChild(effect);
        rig.add({parent});
    }
    const osg::ref_ptr<Probe> probe = new Probe(*rig.viewer.getCamera(), {{0.1F, 0.5F}, {0.5F, 0.5F}, {0.9F, 0.5F}});
    const std::uint64_t before = launches();
    rig.frames(5);
    CHECK(probe->last(rig.viewer, 0) == cyan);
    CHECK(probe->last(rig.viewer, 1) == Rgba{0, 0, 0, 255});
    CHECK(probe->last(rig.viewer, 2) == cyan);
    CHECK(launches() - before == 15);
    CHECK(messages.all() == none);
}

TEST_CASE("GL, CUDA, GL and CUDA follow each other within one frame, by order or by nesting")
{
    const std::array<Texture, 4> t{new osg::Texture2D, sized(4, 4), new osg::Texture2D, sized(4, 4)};
    const osg::ref_ptr<osg::Camera> source = clearing(t[0], 4, 4, {});
    const Node first = pixelNode(t[0], t[1], "make_float3(0, in.x, 0)");
    const osg::ref_ptr<osg::Camera> between = clearing(t[2], 4, 4, {});
    between->addChild(showing(t[1]));
    const Node second = pixelNode(t[2], t[3], "make_float3(0, 0, in.y)");
    const Node inner = postProcessing("make_float3(scene.z, 0, 0)");
    inner->addChild(showing(t[3]));
    const Node outer = postProcessing("make_float3(scene.x, 1, 1 - scene.x)");
    outer->addChild(inner);
    Rig rig(16, 16, osgViewer::Viewer::DrawThreadPerContext);
    SECTION("by order")
    {
        first->setRenderOrder(osg::Camera::PRE_RENDER, 1);
        between->setRenderOrder(osg::Camera::PRE_RENDER, 2);
        rig.add({second, between, first, source, outer});
    }
    SECTION("by nesting")
    {
        first->addChild(source);
        between->addChild(first);
        second->addChild(between);
        inner->addChild(second);
        rig.add({outer});
    }
    const osg::ref_ptr<Probe> probe = new Probe(*rig.viewer.getCamera());
    for (int frame = 1; frame <= 10; ++frame) {
        source->setClearColor({static_cast<float>(frame) / 255, 0, 0, 1});
        rig.frames();
    }
    for (int frame = 1; frame <= 10; ++frame)
        CHECK(probe->at(static_cast<unsigned>(frame)) == Rgba{frame, 255, 255 - frame, 255});
}

TEST_CASE("A PostProcessNode's children can be picked, and give the home position that they would alone")
{
    const osg::ref_ptr<osg::Node> model = rectangle(0.25, 0.25, 0.5, 0.75, {1, 0, 0, 1}, 0.5);
    const auto home = [](osg::Node* scene) {
        const osg::ref_ptr<osgGA::TrackballManipulator> manipulator = new osgGA::TrackballManipulator;
        manipulator->setNode(scene);
        manipulator->home(0);
        return manipulator->getMatrix();
    };
    const osg::ref_ptr<osg::Group> plain = new osg::Group;
    plain->addChild(model);
    const Node node = postProcessing("1 - scene");
    node->addChild(model);
    Rig rig;
    rig.add({node});
    rig.frames(2);
    CHECK(home(node) == home(plain));

    const auto pick = [&](double x) {
        const osg::ref_ptr<osgUtil::LineSegmentIntersector> ray =
            new osgUtil::LineSegmentIntersector(osgUtil::Intersector::WINDOW, x, 9);
        osgUtil::IntersectionVisitor visitor(ray);
        rig.viewer.getCamera()->accept(visitor);
        return ray->getIntersections();
    };
    CHECK(pick(12).empty());
    REQUIRE(pick(6).size() == 1);
    CHECK(pick(6).begin()->drawable == model);
    CHECK(pick(6).begin()->getWorldIntersectPoint().z() == Approx(0.5));
}

TEST_CASE("A viewer that draws on demand idles, until a value changes or the result depends on time")
{
    const Node node = postProcessing("scene * gain");
    node->setParameter("gain", 1);
    Rig rig;
    rig.add({node});
    const auto framesDemanded = [&] {
        int frames = 0;
        for (; frames < 20 && rig.viewer.checkNeedToDoFrame(); ++frames)
            rig.frames();
        return frames;
    };
    rig.frames(3);
    CHECK(framesDemanded() == 0);
    node->setParameter("gain", 1);
    CHECK(framesDemanded() == 0);
    node->setParameter("gain", 2);
    CHECK(framesDemanded() == 1);

    osgCuda::Pipeline pipeline = node->getPipeline();
    SECTION("by the clock")
    {
        pipeline.passes = {osgCuda::pixel("scene * frame.time").output("result")};
    }
    SECTION("by its own past")
    {
        pipeline.images["result"].persistent = true;
    }
    node->setPipeline(pipeline);
    CHECK(framesDemanded() == 20);
}
