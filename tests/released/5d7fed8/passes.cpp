// Each kind of pass, made in C++ and run.
#include "Rig.h"

#include <osgCuda/Backend.h>
#include <osgCuda/Counters.h>
#include <osgCuda/Files.h>
#include <osgCuda/PassContext.h>
#include <osgCuda/Results.h>
#include <osgCuda/Timings.h>

using osgCuda::PassContext;

namespace {

const char* const accumulate = R"(
__global__ void accumulate(float* sum, const float* weights, float gain)
{
    sum[0] += weights[1] * gain;
})";

osgCuda::Pipeline declarations()
{
    osgCuda::Pipeline pipeline;
    pipeline.images["ramp"].data = osgCuda::readImage(folder + "/ramp.npy");
    osgCuda::Pipeline::Buffer& sum = pipeline.buffers["sum"];
    sum.type = "float";
    sum.count = 1;
    sum.initial = 100;
    sum.persistent = true;
    pipeline.parameters["gain"].value = 2;
    return pipeline;
}

/// See expect.cuh.
bool oneKernelAgreed(const osgCuda::Results& results)
{
    return dynamic_cast<osg::UIntArray&>(*results.buffers.at("tally")).asVector() == std::vector<unsigned>{0, 1};
}

void checkKernels()
{
    const osg::ref_ptr<osg::FloatArray> weights = new osg::FloatArray(2);
    weights->at(1) = 3;
    Rig rig;
    osgCuda::KernelNode& node = *rig.node;
    node.setPipeline(declarations());
    node.setBuffer("weights", weights);
    node.setBuffer("tally", new osg::UIntArray(2), osgCuda::Origin::here());
    node.addPass(
        osgCuda::kernelCode(accumulate, "accumulate").args({"sum", "weights", "gain"}).output("sum").over("sum"));
    node.addPass(
        osgCuda::kernel(folder + "/header.cu", "vectors").args({"tally"}).output("tally").block(1).grid({"1"}));
    node.addPass(osgCuda::filter("dilate").input("ramp").output("most").setting("radius", 1));
    node.setWaitForCompile(true);
    node.setWaitForKernels(true);
    node.setOncePerFrame(true);
    node.setTimingEnabled(true);
    rig.request({"sum", "tally", "most"});
    node.check();
    expect(node.getActiveBackend() == osgCuda::Backend::Auto && node.getTimings().passes.empty());

    const osgCuda::Results& results = rig.frame();
    expect(node.getActiveBackend() == backend && results.camera == rig.camera && results.time == 1.5);
    expect(results.frameNumber == rig.viewer.getFrameStamp()->getFrameNumber());
    expect(numberIn(results, "sum") == 106 && redIn(results, "most") == 5);
    expect(oneKernelAgreed(results));

    node.setParameter("gain", 10, osgCuda::Origin::here());
    expect(numberIn(rig.frame(), "sum") == 136 && node.getPipeline().parameters.at("gain").value == 10);
    weights->at(1) = 5;
    weights->dirty();
    expect(numberIn(rig.frame(), "sum") == 186);
    node.reset();
    expect(numberIn(rig.frame(), "sum") == 150);

    const osgCuda::Counters before = osgCuda::getCounters();
    rig.frame();
    const osgCuda::Counters after = osgCuda::getCounters();
    expect(after.launches > before.launches && after.waits > before.waits && after.liveBytes > 0);
    expect(after.compilations == before.compilations && after.liveObjects > 0);

    const osgCuda::Timings timings = node.getTimings();
    expect(timings.passes.size() == 3 && timings.frameNumber <= results.frameNumber);
    for (const osgCuda::Timings::Pass& pass : timings.passes)
        expect(!pass.name.empty() && pass.microseconds >= 0);

    // Past the frames after a change, which wait anyway.
    node.setWaitForKernels(false);
    for (int i = 0; i < 5; ++i)
        rig.frame();
    const std::uint64_t waits = osgCuda::getCounters().waits;
    rig.frame();
    expect(variable("OSGCUDA_WAIT") != "1" || osgCuda::getCounters().waits > waits);

    node.addPass(osgCuda::pixel("1").output("gain"));
    expect(refuses([&] { node.check(); }) && refuses([&] { rig.frame(); }));
}

void checkFilters()
{
    Rig rig;
    rig.node->setPipeline(osgCuda::readPipeline(folder + "/filters.osgcuda"));
    rig.request({"tally"});
    expect(oneKernelAgreed(rig.frame()));
}

void checkCallbacks()
{
    const bool onCpu = backend == osgCuda::Backend::Cpu;
    osgCuda::Pipeline pipeline = declarations();
    pipeline.images["held"] = pipeline.images["sampled"] = pipeline.images["stored"] = pipeline.images["ramp"];
    int calls = 0;
    osgCuda::Pass pass = osgCuda::callback([&](PassContext& context) {
        const PassContext::Image ramp = context.image("ramp");
        const PassContext::Buffer sum = context.buffer("sum");
        CUstream_st* stream = context.stream();
        expect(ramp.width == 4 && ramp.height == 2 && ramp.format == "r32f" && ramp.pitch >= 16);
        expect(ramp.pointer != nullptr && sum.pointer != nullptr && sum.count == 1 && (stream == nullptr) == onCpu);
        expect(context.value("gain") == 2 && context.value("frame.time") == 1.5);
        expect(refuses([&] { context.image("undeclared"); }));
        calls = ++context.state<int>();
        if (onCpu) {
            *static_cast<float*>(sum.pointer) += static_cast<const float*>(ramp.pointer)[3];
        } else {
            CUarray_st* array = context.image("held").array;
            expect(array != nullptr && context.image("sampled").object != 0 && context.image("stored").object != 0);
        }
    });
    std::vector<std::string> args{"ramp", "sum", "gain", "frame.time"};
    if (!onCpu)
        args.insert(args.end(), {"array:held", "texture:sampled", "surface:stored"});
    pipeline.passes.push_back(pass.args(args).output("sum").runsOnCpu());

    Rig rig;
    rig.node->setPipeline(pipeline);
    rig.node->setBackend(backend);
    rig.node->setBackend(backend, 0);
    rig.request({"sum"});
    rig.frame();
    expect(numberIn(rig.frame(), "sum") == (onCpu ? 106.0F : 100.0F) && calls == 2);
}

} // namespace

void checkPasses()
{
    checkKernels();
    checkFilters();
    checkCallbacks();
}
