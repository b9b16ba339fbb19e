// Pixel passes on RGBA8 at 4K, against a plain copy and against themselves unfused.
#include "HandWritten.h"
#include "KernelTimer.h"

#include <osgCuda/PassContext>

namespace {

constexpr int width = 3840;
constexpr int height = 2160;
constexpr std::size_t bytes = std::size_t{4} * width * height;

/// Each a different gain and offset that keeps random pixels random. Callbacks between them keep them from fusing.
std::vector<osgCuda::Pass> eightPasses(bool apart)
{
    std::vector<osgCuda::Pass> passes;
    for (int i = 0; i < 8; ++i) {
        const std::string from = i == 0 ? "in" : "step" + std::to_string(i);
        passes.push_back(osgCuda::pixel(from + " * 0.9" + std::to_string(i) + "f + 0.03f")
                             .output(i == 7 ? "out" : "step" + std::to_string(i + 1)));
        if (apart)
            passes.push_back(osgCuda::callback([](osgCuda::PassContext&) {}));
    }
    return passes;
}

/// Whether a graph would serve a frame's launches better than the stream: eight short kernels, inside a handover.
void benchGraph(Stage& stage, osg::Texture2D* in)
{
    HandWritten own(
        R"(extern "C" __global__ void count(unsigned* p, unsigned frame) { p[blockIdx.x * 256 + threadIdx.y * 32 + threadIdx.x] += 1; })");
    constexpr int elements = 1 << 20;
    const auto launchAll = [kernel = own.kernel("count")](osgCuda::PassContext& pass) {
        void* counts = pass.buffer("counts").pointer;
        auto frame = static_cast<unsigned>(pass.value("frame.number")[0]);
        std::array<void*, 2> arguments{&counts, &frame};
        for (int i = 0; i < 8; ++i)
            check(cuda().cuLaunchKernel(kernel, elements / 256, 1, 1, 32, 8, 1, 0, pass.stream(), arguments.data(),
                                        nullptr),
                  "launch");
    };
    // Parameters and the frame's time are arguments, so a node's graph would need its update in most frames.
    const auto launchGraph = [&](bool updates) {
        return osgCuda::callback([&launchAll, updates](osgCuda::PassContext& pass) {
            auto& runnable = pass.state<std::shared_ptr<CUgraphExec_st>>();
            if (!runnable || updates) {
                CUgraph graph = nullptr;
                check(more().cuStreamBeginCapture(pass.stream(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "capture");
                launchAll(pass);
                check(more().cuStreamEndCapture(pass.stream(), &graph), "capture");
                CUgraphExec made = runnable.get();
                CUgraphExecUpdateResultInfo info{};
                check(runnable ? more().cuGraphExecUpdate(made, graph, &info)
                               : more().cuGraphInstantiateWithFlags(&made, graph, 0),
                      "make a graph");
                more().cuGraphDestroy(graph);
                if (!runnable)
                    runnable.reset(made, more().cuGraphExecDestroy);
            }
            check(more().cuGraphLaunch(runnable.get(), pass.stream()), "launch a graph");
        });
    };
    std::vector<osg::ref_ptr<osg::Node>> rivals;
    for (const osgCuda::Pass& pass : {osgCuda::callback(launchAll), launchGraph(false), launchGraph(true)}) {
        const auto node =
            makeNode(in, nullptr, {osgCuda::Pass(pass).args({"array:in", "frame.number"}).output("counts")});
        node->setBuffer("counts", new osg::UIntArray(elements));
        osgCuda::Pipeline pipeline = node->getPipeline();
        pipeline.buffers["counts"].persistent = true;
        node->setPipeline(pipeline);
        require(stage.fetch<unsigned>(*node, "counts") == std::vector<unsigned>(elements, 8),
                "the kernels did not all run");
        rivals.emplace_back(node);
    }
    const std::vector<Timing> times = stage.race(rivals, 200);
    heading("8 short kernels in one handover: time of a frame");
    report("launched on the stream", times[0], times[0]);
    report("as a CUDA graph, with fixed arguments", times[1], times[0]);
    report("as a CUDA graph, with new arguments each frame", times[2], times[0]);
}

} // namespace

void benchPixel()
{
    Stage stage;
    const auto in = stage.randomTexture(width, height);
    const auto out = stage.randomTexture(width, height);
    const std::vector<unsigned char> pixels = stage.read(*in);
    KernelTimer timer(stage, in);
    const auto nodeFor = [&](std::vector<osgCuda::Pass> passes) {
        osgCuda::Pipeline pipeline;
        pipeline.passes = std::move(passes);
        auto node = timer.node(pipeline);
        node->setTexture("out", out);
        stage.draw(*node, 1);
        return node;
    };

    osgCuda::Pipeline copying;
    copying.buffers["from"].data = new osg::UByteArray(pixels.begin(), pixels.end());
    copying.buffers["to"] = {"uchar", bytes, 0, true, {}, nullptr, {}};
    copying.passes = {osgCuda::callback([](osgCuda::PassContext& pass) {
                          const auto address = [&](const char* name) {
                              return reinterpret_cast<CUdeviceptr>(pass.buffer(name).pointer);
                          };
                          check(more().cuMemcpyDtoDAsync(address("to"), address("from"), bytes, pass.stream()), "copy");
                      })
                          .args({"from"})
                          .output("to")};
    const auto copy = timer.node(copying);
    require(stage.fetch<unsigned char>(*copy, "to") == pixels, "the copy differs");

    const auto one = nodeFor({osgCuda::pixel("1 - in").output("out")});
    const std::vector<unsigned char> inverted = stage.read(*out);
    require(std::equal(pixels.begin(), pixels.end(), inverted.begin(), [](int a, int b) { return a + b == 255; }),
            "the pass does not invert");
    const auto fused = nodeFor(eightPasses(false));
    const std::vector<unsigned char> fusedPixels = stage.read(*out);
    stage.draw(*one, 1);
    const auto apart = nodeFor(eightPasses(true));
    require(stage.read(*out) == fusedPixels, "fused and unfused passes differ");

    const std::vector<Timing> times = timer.race({copy, one, apart, fused});
    heading("One pixel pass, RGBA8 3840x2160: kernel time");
    report("cuMemcpyDtoD of the same bytes", times[0], times[0]);
    report("pixel pass, texture to texture", times[1], times[0]);
    target("its share of the copy's speed", times[0].median / times[1].median, Bound::AtLeast, 0.8);
    heading("8 pixel passes, RGBA8 3840x2160: kernel time");
    report("unfused", times[2], times[3]);
    report("fused", times[3], times[3]);
    target("unfused over fused", times[2].median / times[3].median, Bound::AtLeast, 4);
    benchGraph(stage, in);
}
