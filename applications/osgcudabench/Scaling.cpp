// Ten times the pixels, the passes or the nodes, for time and for the memory that the library allocates.
#include "Bench.h"

#include <osgCuda/Counters>

namespace {

struct Load
{
    int width = 1920;
    int height = 1080;
    int passes = 4;
    int nodes = 2;
};

/// Each node dilates a texture again and again, which no fusion can shorten.
osg::ref_ptr<osg::Node> build(Stage& stage, const Load& load)
{
    std::vector<osgCuda::Pass> passes;
    const auto name = [&](int i) { return i == 0 ? "in" : i == load.passes ? "out" : "step" + std::to_string(i); };
    passes.reserve(static_cast<std::size_t>(load.passes));
    for (int i = 0; i < load.passes; ++i)
        passes.push_back(osgCuda::filter("dilate").input(name(i)).output(name(i + 1)));

    osg::ref_ptr<osg::Group> group = new osg::Group;
    const auto in = stage.randomTexture(load.width, load.height);
    osg::ref_ptr<osg::Texture2D> out;
    for (int i = 0; i < load.nodes; ++i) {
        out = stage.makeTexture(load.width, load.height, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        group->addChild(makeNode(in, out, passes));
    }
    stage.draw(*group, 1);

    const std::vector<unsigned char> before = stage.read(*in);
    const std::vector<unsigned char> after = stage.read(*out);
    for (std::size_t x = 0; x < 200; ++x) {
        unsigned char greatest = 0;
        const auto reach = static_cast<std::size_t>(load.passes);
        for (std::size_t j = 0; j <= reach; ++j)
            for (std::size_t i = x - std::min(x, reach); i <= x + reach; ++i)
                greatest = std::max(greatest, before[4 * (j * load.width + i)]);
        require(after[4 * x] == greatest, "the passes do not dilate");
    }
    return group;
}

} // namespace

void benchScaling()
{
    for (const auto& [what, load] : {std::pair("pixels", Load{6072, 3415}),
                                     {"passes", Load{1920, 1080, 40}},
                                     {"nodes", Load{1920, 1080, 4, 20}}}) {
        Stage stage;
        std::vector<osg::ref_ptr<osg::Node>> rivals;
        std::vector<Timing> megabytes;
        for (const Load& each : {Load{}, load}) {
            const std::uint64_t before = osgCuda::getCounters().liveBytes;
            rivals.push_back(build(stage, each));
            megabytes.push_back(summarize({static_cast<double>(osgCuda::getCounters().liveBytes - before) / 1e6}));
        }
        const std::vector<Timing> times = stage.race(rivals, 30);
        heading(std::string("10 times the ") + what + " of 2 nodes with 4 filters each at 1920x1080");
        report("usual: time of a frame", times[0], times[0]);
        report("10 times: time of a frame", times[1], times[0]);
        report("usual: memory", megabytes[0], megabytes[0], "MB");
        report("10 times: memory", megabytes[1], megabytes[0], "MB");
        target("the growth of time", times[1].median / times[0].median, Bound::AtMost, 11);
        target("the growth of memory", megabytes[1].median / megabytes[0].median, Bound::AtMost, 11);
    }
}
