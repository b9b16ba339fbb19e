// Textures and cameras that several names, views or contexts have in common.
#include "support/Composite.h"

#include <osgCuda/Counters>

TEST_CASE("Textures that take turns as input and output are registered once, and nothing waits or compiles again")
{
    const int count = GENERATE(2, 3);
    const GLenum format = GENERATE(GL_RGBA8, GL_RGB8);
    Rig rig;
    const Bytes zeros(std::size_t{4} * 4 * 4);
    std::vector<Texture> ring;
    while (static_cast<int>(ring.size()) < count)
        ring.push_back(rig.texture(4, 4, format, GL_RGBA, GL_UNSIGNED_BYTE, zeros.data()));
    const Node node = pixelNode(ring[0], ring[1], "in + 1 / 255.0f");
    rig.add({node});

    int frame = 0;
    const auto run = [&](int frames) {
        for (const int end = frame + frames; frame < end; ++frame) {
            node->setTexture("in", ring[frame % count]);
            node->setTexture("out", ring[(frame + 1) % count]);
            rig.frames();
        }
    };
    run(count);
    const osgCuda::Counters before = osgCuda::getCounters();
    run(3);
    const std::uint64_t waits = osgCuda::getCounters().waits;
    run(20);
    const osgCuda::Counters after = osgCuda::getCounters();
    CHECK(after.registrations == before.registrations);
    CHECK(after.allocations == before.allocations);
    CHECK(after.waits == waits + (waitsForEveryPass() ? 20 : 0));
    CHECK(rig.read<unsigned char>(*ring[frame % count]).at(0) == frame);

    // Those that are no longer bound are let go.
    const Texture other = rig.texture(4, 4, format);
    node->setTexture("out", other);
    rig.frames(12);
    CHECK(osgCuda::getCounters().liveRegistrations < after.liveRegistrations + (count == 2 ? 1 : 0));
}

TEST_CASE("A texture that is resized while it is unbound is seen anew, and one bound to two names is refused")
{
    const Messages messages;
    const Texture first = new osg::Texture2D;
    const Texture second = new osg::Texture2D;
    const Texture out = new osg::Texture2D;
    const Node node = pixelNode(first, out, "make_float3(in.x, in.width / 255.0f, 0)");
    Rig rig;
    const Bytes pixels(std::size_t{8} * 8 * 4, 50);
    first->setImage(makeImage(4, 4, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data()));
    second->setImage(makeImage(2, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data()));
    rig.add({node, showing(out)});
    rig.frames();
    node->setTexture("in", second);
    rig.frames();
    CHECK(rig.pixel(1, 1) == Rgba{50, 2, 0, 255});

    const Bytes brighter(pixels.size(), 90);
    first->setImage(makeImage(8, 8, GL_RGBA, GL_UNSIGNED_BYTE, brighter.data()));
    first->dirtyTextureObject();
    node->setTexture("in", first);
    rig.frames();
    CHECK(rig.pixel(1, 1) == Rgba{90, 8, 0, 255});

    node->setTexture("in", out);
    rig.frames();
    CHECK_THAT(errorOf(*node), has("bound to the same texture"));
    node->setTexture("in", second);
    rig.frames();
    CHECK(rig.pixel(1, 1) == Rgba{50, 2, 0, 255});
}

TEST_CASE("Views of different sizes each keep their own storage for an output that has no size")
{
    const Texture out = new osg::Texture2D;
    const Texture copied = new osg::Texture2D;
    const Node node = new osgCuda::KernelNode;
    node->setTexture("out", out);
    node->addPass(osgCuda::pixel("make_float3(out.width / 255.0f, 0, 1)").output("out"));
    const Node reader = pixelNode(out, copied);
    const osg::ref_ptr<osg::Group> scene = new osg::Group;
    for (const Node& each : {node, reader}) {
        each->setWaitForCompile(true);
        scene->addChild(each);
    }
    scene->addChild(showing(copied));

    Composite composite(scene, GENERATE(osgViewer::Viewer::SingleThreaded, osgViewer::Viewer::DrawThreadPerContext));
    const osg::ref_ptr<Window> window = new Window(Window::traits(32, 8));
    composite.addView(window, 0, 10);
    composite.addView(GENERATE(false, true) ? new Window(Window::traits(32, 8)) : window.get(), 10, 22);
    const auto check = [&](int frames) {
        composite.frames(frames);
        CHECK(composite.seenAtWidth(10) == Rgba{10, 0, 255, 255});
        CHECK(composite.seenAtWidth(22) == Rgba{22, 0, 255, 255});
    };
    check(3);
    const osgCuda::Counters before = osgCuda::getCounters();
    check(10);
    CHECK(osgCuda::getCounters().registrations == before.registrations);
    CHECK(osgCuda::getCounters().allocations == before.allocations);
}

TEST_CASE("The buffer of a camera in another context is an error")
{
    const Messages messages;
    const Node node = pixelNode(nullptr, sized(8, 8));
    node->setRenderOrder(osg::Camera::POST_RENDER);
    node->setWaitForCompile(true);
    Composite composite(new osg::Group, osgViewer::Viewer::SingleThreaded);
    composite.addView(new Window(Window::traits(8, 8)), 0, 8);
    composite.addView(new Window(Window::traits(9, 8)), 0, 9);
    composite.viewer.getView(1)->setSceneData(node);
    node->setCameraBuffer("in", composite.viewer.getView(0)->getCamera(), osg::Camera::COLOR_BUFFER);
    composite.frames(3);
    CHECK_THAT(errorOf(*node), has("image 'in': its camera draws in another graphics context"));
}

TEST_CASE("A camera that two contexts draw has the matrices with which the node's own context drew it")
{
    const Texture in = new osg::Texture2D;
    const Texture out = sized(8, 8);
    const osg::ref_ptr<osg::Camera> sensor = clearing(in, 8, 8, {1, 1, 1, 1});
    sensor->setReferenceFrame(osg::Camera::RELATIVE_RF);
    sensor->setProjectionMatrix(osg::Matrix::identity());
    const Node node = pixelNode(in, out, "make_float3((in.projection * make_float4(1, 0, 0, 0)).x / 255) + in.x * 0");
    node->setCamera("in", sensor);
    node->setWaitForCompile(true);
    node->addChild(showing(out));

    // The node's view draws first, so the texture holds what its context rendered in the frame before.
    Composite composite(sensor, osgViewer::Viewer::SingleThreaded);
    const osg::ref_ptr<Window> own = new Window(Window::traits(16, 8));
    composite.addView(own, 0, 7);
    composite.addView(own, 8, 8);
    composite.addView(new Window(Window::traits(9, 8)), 0, 9);
    composite.viewer.getView(0)->setSceneData(node);
    composite.viewer.getView(0)->getCamera()->setRenderOrder(osg::Camera::PRE_RENDER);
    composite.viewer.getView(1)->getCamera()->setProjectionMatrix(osg::Matrix::scale(40, 1, 1));
    composite.viewer.getView(2)->getCamera()->setProjectionMatrix(osg::Matrix::scale(70, 1, 1));
    const Messages firstFrameHasNoCamera;
    composite.frames(3);
    CHECK(composite.seenAtWidth(7) == Rgba{40, 40, 40, 255});
}

TEST_CASE("No frame is lost when the application replaces the callbacks of a camera that comes before the node")
{
    const Messages messages;
    const Texture in = new osg::Texture2D;
    const Texture out = sized(8, 8);
    const osg::ref_ptr<osg::Camera> camera = clearing(in, 8, 8, {1, 0, 0, 1});
    const Node node = pixelNode(in, out, "1 - make_float3(in)");
    if (GENERATE(false, true)) {
        node->setDrawCamera(camera);
        camera->setFinalDrawCallback(calling([](osg::RenderInfo&) {}));
    } else {
        node->setCameraBuffer("in", camera, osg::Camera::COLOR_BUFFER);
        camera->setCullCallback(new osg::NodeCallback);
    }
    Rig rig;
    rig.add({camera, node, showing(out)});
    rig.frames();
    CHECK(rig.pixel(1, 1) == cyan);
    CHECK(messages.all() == none);
}
