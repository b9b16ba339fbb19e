// These fill the device for a moment, so ctest runs nothing beside them.
#include "support/Rig.h"

#include <osgCuda/Counters>

TEST_CASE("Out of memory is one error that frees everything, and the node recovers when the size comes down")
{
    const Variable unchecked("OSGCUDA_CHECKED", "0"); // A checked kernel keeps its report while it stays loaded.
    // At 32 pixels a side, each image has 16 GB; at 1, it has 16 MB.
    osgCuda::Pipeline pipeline;
    for (int i = 0; i < 16; ++i) {
        osgCuda::Pipeline::Image& image = pipeline.images["vast" + std::to_string(i)];
        image.format = "rgba32f";
        image.scale = 1000;
        image.persistent = true;
        pipeline.passes.push_back(osgCuda::pixel("1").output("vast" + std::to_string(i)));
    }
    pipeline.passes.push_back(osgCuda::pixel("vast15 - scene").output("result"));
    const Node node = postProcessing("scene");
    node->setPipeline(pipeline);
    node->addChild(rectangle(0, 0, 1, 1, {1, 0, 0, 1}));
    Rig rig(32, 32);
    rig.add({node});

    for (int round = 0; round < 2; ++round) {
        const Messages messages;
        rig.viewer.getCamera()->setViewport(0, 0, 32, 32);
        rig.frames();
        const std::uint64_t allocations = osgCuda::getCounters().allocations;
        rig.frames(3);
        REQUIRE(messages.all().size() == 1);
        CHECK_THAT(errorOf(*node), has("out of memory"));
        CHECK(osgCuda::getCounters().allocations == allocations);
        CHECK(osgCuda::getCounters().liveBytes == 0);
        CHECK(osgCuda::getCounters().liveRegistrations == 0);
        CHECK(rig.pixel(0, 0) == Rgba{255, 0, 0, 255});

        rig.viewer.getCamera()->setViewport(0, 0, 1, 1);
        rig.frames();
        CHECK(errorOf(*node) == "no error");
        CHECK(rig.pixel(0, 0) == Rgba{0, 255, 255, 255});
    }
}

TEST_CASE("An output that GL cannot allocate is an error until it can")
{
    const Messages messages;
    const Texture out = sized(100000, 100000);
    const Node node = pixelNode(nullptr, out, "1");
    Rig rig;
    rig.add({node});
    rig.frames(2);
    CHECK_THAT(errorOf(*node), has("GL cannot allocate 100000x100000"));
    out->setTextureSize(1, 1);
    out->dirtyTextureObject();
    rig.frames();
    CHECK(errorOf(*node) == "no error");
    CHECK(rig.read<unsigned char>(*out) == Bytes(4, 255));
}
