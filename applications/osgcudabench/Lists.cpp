// scan, compact and sort against CUB; and the kernels of the LiDAR.
#include "HandWritten.h"
#include "KernelTimer.h"

#include <osgCuda/Files>
#include <osgCuda/PassContext>

#include <osgDB/ReadFile>

#include <filesystem>

namespace {

std::filesystem::path benchFolder()
{
    return std::filesystem::canonical("/proc/self/exe").parent_path();
}

osg::ref_ptr<osg::UIntArray> randomWords(unsigned count, unsigned mask)
{
    const std::vector<unsigned char> bytes = randomBytes(std::size_t{4} * count);
    osg::ref_ptr<osg::UIntArray> words = new osg::UIntArray(count);
    std::memcpy(&words->front(), bytes.data(), bytes.size());
    for (unsigned& word : *words)
        word &= mask;
    return words;
}

using RunCub = int (*)(const char*, void*, std::size_t*, void*, void*, void*, void*, int, CUstream);

struct Cub : osgCuda::detail::SharedLibrary
{
    Cub() : SharedLibrary({benchFolder() / "../lib/libosgcudabench_cub.so"}, "build the target osgcudabenchCub first")
    {
    }

    RunCub run = symbol<RunCub>("runCub");
};

} // namespace

void benchLists()
{
    static const Cub cub;
    constexpr int count = 1 << 22;
    Stage stage;
    KernelTimer timer(stage, stage.randomTexture(64, 64));
    for (const std::string filter : {"scan", "compact", "sort"}) {
        osgCuda::Pipeline ours;
        ours.buffers["values"].data = randomWords(count, ~0U);
        ours.buffers["guide"].data = randomWords(count, filter == "sort" ? ~0U : 1);
        ours.buffers["list"] = {"uint", count, 0, true, {}, {}, {}};
        osgCuda::Pipeline theirs = ours;
        ours.passes = {osgCuda::filter(filter).input("values").output("list")};
        if (filter != "scan")
            ours.passes[0].setting(filter == "sort" ? "keys" : "keep", "guide");

        theirs.buffers["spare"] = theirs.buffers["list"];
        theirs.buffers["room"] = {"uint", std::size_t{4} * count, 0, true, {}, {}, {}};
        const auto call = [filter](osgCuda::PassContext& pass) {
            std::size_t bytes = 4 * pass.buffer("room").count;
            require(cub.run(filter.c_str(), pass.buffer("room").pointer, &bytes, pass.buffer("values").pointer,
                            pass.buffer("guide").pointer, pass.buffer("list").pointer, pass.buffer("spare").pointer,
                            count, pass.stream()) == 0,
                    "CUB fails");
        };
        theirs.passes = {osgCuda::callback(call).args({"values", "guide"}).output({"list", "spare", "room"})};

        const std::vector rivals{timer.node(theirs), timer.node(ours)};
        const std::vector<unsigned> expected = stage.fetch<unsigned>(*rivals[0], "list");
        const std::vector<unsigned> got = stage.fetch<unsigned>(*rivals[1], "list");
        require(got.size() > count / 3 && std::equal(got.begin(), got.end(), expected.begin()),
                filter + " differs from CUB's");
        const std::vector<Timing> times = timer.race(rivals);
        heading(filter + " of four million numbers");
        report("CUB", times[0], times[0]);
        report("the filter", times[1], times[0]);
        target("the filter over CUB", times[1].median / times[0].median, Bound::AtMost, 1.5);
    }
}

void benchLidar()
{
    Stage stage;
    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setPipeline(osgCuda::readPipeline(benchFolder() / "../share/osgcuda/lidar.osgcuda"));
    node->addChild(osgDB::readRefNodeFile(node->getPipeline().scene.model));
    node->setTimingEnabled(true);
    require(stage.fetch<unsigned>(*node, "hits").at(0) > 30000, "the LiDAR sees too little");
    std::vector<double> samples;
    for (int i = 0; i < batches; ++i) {
        stage.draw(*node, 5);
        double sum = 0;
        for (const osgCuda::Timings::Pass& pass : node->getTimings().passes)
            sum += pass.microseconds;
        samples.push_back(sum);
    }
    const Timing time = summarize(samples);
    heading("A LiDAR sweep of 64 beams by 2,048 steps");
    report(std::string("its kernels on ") + osgCuda::backendName(node->getActiveBackend()), time, time);
    target("milliseconds", time.median / 1000, Bound::AtMost, 1);
}
