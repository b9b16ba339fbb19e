// This ends CUDA for its process, and is hard on a shared GPU. So ctest runs it only when asked, alone: see
// docs/development.md.
#include "support/Rig.h"

TEST_CASE("A write through a null pointer is one error that names the pass, and the viewer goes on", "[.fault]")
{
    REQUIRE(testsCuda());
    const Messages messages;
    const Node node = postProcessing("1 - scene");
    node->setWaitForKernels(true);
    node->setParameter("target", osgCuda::Value::devicePointer(nullptr));
    node->setParameter("armed", 0);
    node->addPass(osgCuda::kernelCode("__global__ void stray(int* p, int armed) { if (armed) *p = 1; }", "stray")
                      .args({"target", "armed"}));
    Rig rig;
    rig.add({node});
    rig.frames(5);
    REQUIRE(rig.pixel(1, 1) == Rgba{255, 255, 255, 255});

    node->setParameter("armed", 1);
    rig.frames(); // The driver may stall, and lose this frame.
    for (int frame = 1; frame <= 20; ++frame) {
        rig.viewer.getCamera()->setClearColor({static_cast<float>(frame) / 255, 0, 0, 1});
        rig.frames();
        CHECK(rig.pixel(1, 1) == Rgba{frame, 0, 0, 255});
    }
    REQUIRE(messages.all().size() == 1);
    CHECK_THAT(messages.all()[0], has("pass 2 (stray): a kernel faulted"));
}
