// What a node takes from another node, or from the host in each frame.
#include "support/Rig.h"

#include <osgCuda/Counters>
#include <osgCuda/Files>

#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

namespace {

/// Its image `ramp` is `width` x 1 of x + frame.number, and its buffer `sums` has the statistics of that.
Node makeProducer()
{
    osgCuda::Pipeline pipeline;
    pipeline.parameters["width"].value = 3;
    pipeline.images["ramp"].format = "r32f";
    pipeline.images["ramp"].sizeFrom = {"width", "1"};
    pipeline.passes = {osgCuda::pixel("pixel.x + frame.number").output("ramp"),
                       osgCuda::filter("statistics").input("ramp").output("sums")};
    Node node = new osgCuda::KernelNode;
    node->setPipeline(pipeline);
    return node;
}

/// Its `out` is the ramp times its greatest value.
Node makeConsumer(osgCuda::KernelNode* producer)
{
    osgCuda::Pipeline pipeline;
    pipeline.images["out"].format = "r32f";
    pipeline.passes = {osgCuda::pixel("in * float(facts[1])").output("out")};
    Node node = new osgCuda::KernelNode;
    node->setPipeline(pipeline);
    node->setInput("in", producer, "ramp");
    node->setInput("facts", producer, "sums");
    return node;
}

void checkRamp(const osgCuda::Results& results, unsigned width)
{
    std::vector<float> expected;
    expected.reserve(width);
    for (unsigned x = 0; x < width; ++x)
        expected.push_back(static_cast<float>((x + results.frameNumber) * (width - 1 + results.frameNumber)));
    CHECK(valuesOf<float>(*results.images.at("out")) == expected);
}

} // namespace

TEST_CASE("A node takes another's image and buffer of the same frame, in one handover, and follows their size")
{
    Rig rig(16, 16, GENERATE(osgViewer::Viewer::SingleThreaded, osgViewer::Viewer::DrawThreadPerContext));
    const Node producer = makeProducer();
    const Node consumer = makeConsumer(producer);
    rig.add({producer, consumer});
    osgCuda::Results last;
    consumer->setResultCallback({"out"}, [&](const osgCuda::Results& results) { last = results; });
    const osgCuda::Counters before = osgCuda::getCounters();
    for (const unsigned width : {3U, 5U, 2U}) {
        producer->setParameter("width", width);
        rig.frames(2);
        consumer->flushResults();
        checkRamp(last, width);
    }
    CHECK(osgCuda::getCounters().handovers - before.handovers == 6);
}

TEST_CASE("Inputs are saved, and one that cannot be had is named")
{
    const Folder folder;
    const Node producer = makeProducer();
    const Node consumer = makeConsumer(producer);
    const osg::ref_ptr<osg::Group> both = new osg::Group;
    both->addChild(producer);
    both->addChild(consumer);
    for (const char* name : {"a.osgt", "a.osgb"}) {
        REQUIRE(osgDB::writeNodeFile(*both, folder / name));
        const osg::ref_ptr<osg::Node> read = osgDB::readRefNodeFile(folder / name);
        Rig rig;
        rig.add({read});
        checkRamp(resultsOf(rig, dynamic_cast<osgCuda::KernelNode&>(*read->asGroup()->getChild(1)), {"out"}, 2), 3);
    }

    const Messages quiet;
    Rig rig;
    rig.add({consumer});
    const auto failure = [&] { return errorFrom([&] { resultsOf(rig, *consumer, {"out"}); }); };
    CHECK_THAT(failure(), has("FeedTests.cpp:") && has("the node that feeds 'facts' has not run"));
    rig.root->insertChild(0, producer);
    CHECK(failure() == "no error");
    const osgCuda::Pipeline good = producer->getPipeline();
    producer->setPipeline({});
    consumer->setChecked(false);
    CHECK(failure() != "no error");
    producer->setPipeline(good); // The consumer learns that 'facts' is a buffer again.
    rig.frames();
    CHECK(errorOf(*consumer) == "no error");
    consumer->setInput("in", producer, "rump");
    CHECK_THAT(failure(), has("the node that feeds 'in' has no such image as 'rump'"));
    consumer->setInput("in", Node(new osgCuda::KernelNode), "ramp");
    CHECK_THAT(failure(), has("the node that feeds 'in' has been deleted"));
}

TEST_CASE("A new image of the same shape costs only its upload, and brings its own camera")
{
    Rig rig;
    const Node node = new osgCuda::KernelNode;
    node->addPass(osgCuda::pixel("scene + scene.view.m[12]").output("out"));
    std::vector<float> seen;
    node->setResultCallback({"out"}, [&](const osgCuda::Results& results) {
        seen.push_back(valuesOf<float>(*results.images.at("out")).at(0));
    });
    rig.add({node});
    std::optional<osgCuda::Counters> before;
    for (const float value : {1.0F, 2.0F, 3.0F}) {
        const osg::ref_ptr<osg::Image> image = makeImage(1, 1, GL_RED, GL_FLOAT, &value);
        osgCuda::CameraInfo camera;
        camera.view.makeTranslate(10 * value, 0, 0);
        node->setImage("scene", image, camera);
        *image->data() = 0xff; // The node has its own copy.
        rig.frames();
        node->flushResults();
        before = before.value_or(osgCuda::getCounters());
    }
    CHECK(seen == std::vector<float>{11, 22, 33});
    CHECK(osgCuda::getCounters().allocations == before->allocations);

    const Folder folder; // What was read from a file is not copied, and may come again.
    for (const float value : {4.0F, 5.0F})
        osgCuda::writeImage(*makeImage(1, 1, GL_RED, GL_FLOAT, &value), folder / (value == 4 ? "a.npy" : "b.npy"));
    const osgCuda::Pipeline files =
        osgCuda::readPipeline(folder.write("a.osgcuda", "[images]\na.file = 'a.npy'\nb.file = 'b.npy'"));
    seen.clear();
    for (const char* name : {"a", "b", "a"}) {
        node->setImage("scene", files.images.at(name).data, osgCuda::CameraInfo());
        if (seen.empty())
            node->setChecked(false); // Makes the program from this one.
        rig.frames();
        node->flushResults();
    }
    CHECK(seen == std::vector<float>{4, 5, 4});
}
