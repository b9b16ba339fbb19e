// The gallery against the references of gallery/, on each backend; and against arithmetic, where that has an answer.
#include "support/Command.h"

#include <cmath>

namespace {

/// The floats of one image or buffer of a shipped pipeline, whose scene is 64x64 of one grey.
std::vector<float> floatsOf(const std::string& pipeline, const std::string& name, float grey, Words more)
{
    const Folder folder;
    const std::vector<float> scene(std::size_t{3} * 64 * 64, grey);
    osgCuda::writeImage(*makeImage(64, 64, GL_RGB, GL_FLOAT, scene.data()), folder / "scene.npy");
    more.insert(more.begin(), {"render", dataFile(pipeline), "--input", "scene=" + folder / "scene.npy", "--save",
                               name + "=" + folder / "a.npy"});
    succeed(more);
    return pixelsOf<float>(folder / "a.npy");
}

/// Runs a shipped pipeline, and has gallery/references.py judge what it saves.
void judge(const std::string& name, const Words& saves, Words options, const Folder& folder = {})
{
    options.insert(options.begin(), {"render", dataFile(name + ".osgcuda")});
    for (const std::string& save : saves)
        options.insert(options.end(),
                       {"--save", save.substr(0, save.find('=') + 1) + folder / save.substr(save.find('=') + 1)});
    succeed(options);
    const Ran ran = run({"/usr/bin/python3", testFile("gallery/references.py"), name, folder / ""});
    INFO(ran.err);
    CHECK(ran.status == 0);
}

} // namespace

TEST_CASE("Each entry shows its reference, from the saved scene", "[cuda]")
{
    const Folder folder;
    for (const std::string name : {"bloom", "fog", "thermal", "overdraw", "panorama", "edges", "miniature"})
        succeed({"test", dataFile(name + ".osgcuda"), "--frames", "3", "--diff-dir", folder / "", "--expect",
                 "frame=" + testFile("gallery/" + name + ".png"), "--input", "scene=" + testFile("gallery/scene.png"),
                 "--input", "depth=" + testFile("gallery/depth.npy"), "--input",
                 "stencil=" + testFile("gallery/stencil.npy")});
}

TEST_CASE("bloom exposes the average to its key")
{
    CHECK(floatsOf("bloom.osgcuda", "exposure", 0.25F, {"--set", "key=0.2"}).at(0) ==
          Approx(0.2 / (std::pow(0.25, 2.2) + 0.001)).epsilon(0.003));
}

TEST_CASE("thermal has the scene's temperature, with the noise that it is asked for")
{
    double sum = 0;
    double squares = 0;
    const std::vector<float> signal =
        floatsOf("thermal.osgcuda", "signal", 0.5F, {"--set", "netd=2", "--set", "stripes=0"});
    for (const double kelvin : signal) {
        sum += kelvin - 291;
        squares += (kelvin - 291) * (kelvin - 291);
    }
    // Four standard errors of 1024 samples.
    CHECK(std::abs(sum / 1024) < 4 * 2 / 32.0);
    CHECK(std::sqrt(squares / 1024) == Approx(2).epsilon(4 / std::sqrt(2048)));
}

TEST_CASE("overdraw counts two surfaces through a closed box, and none beside it")
{
    const Folder folder;
    std::string model = contentOf(dataFile("overdraw.osgt"));
    folder.write("box.mtl", "newmtl plain\n");
    folder.write("box.obj", "mtllib box.mtl\nusemtl plain\n"
                            "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\n"
                            "f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n");
    model.replace(model.find("harbour.osgt"), 12, "box.obj");
    succeed({"render", dataFile("overdraw.osgcuda"), "--model", folder.write("box.osgt", model), "--size", "64x64",
             "--save", "counts=" + folder / "a.npy"});
    const std::vector<unsigned> counts = valuesOf<unsigned>(*osgCuda::readArray(folder / "a.npy"));
    CHECK(counts[2] > 500);
    CHECK(counts[0] + counts[2] == 64 * 64);
}

TEST_CASE("waves solves its equation")
{
    judge("waves", {"water=water.npy"}, {"--frames", "3", "--set", "steps=5", "--set", "raining=0", "--size", "16x16"});
}

TEST_CASE("lens bends rays as OpenCV's model does, and counts electrons")
{
    const Folder folder;
    std::vector<osg::Vec3f> scene;
    scene.reserve(std::size_t{64} * 64);
    for (int i = 0; i < 64 * 64; ++i)
        scene.emplace_back((static_cast<float>(i % 64) + 0.5F) / 64, (static_cast<float>(i >> 6U) + 0.5F) / 64, 0.5F);
    osgCuda::writeImage(*makeImage(64, 64, GL_RGB, GL_FLOAT, scene.data()), folder / "scene.npy");
    judge("lens", {"bent=bent.npy", "result=result.npy"},
          {"--input", "scene=" + folder / "scene.npy", "--set", "stops=1"}, folder);
}

TEST_CASE("stereo finds nine in ten disparities within a pixel")
{
    judge("stereo", {"range=range.npy", "disparity=disparity.npy", "miss=miss.npy"}, {"--size", "32x18"});
}

TEST_CASE("dataset's distances and ids lie on the yard's shapes")
{
    judge("dataset", {"colour=colour%d.npy", "range=range%d.npy", "label=label%d.npy", "drone.camera=camera%d.json"},
          {"--frames", "3", "--fps", "1", "--size", "32x18"});
}

TEST_CASE("lidar's ranges are within 1 cm or 0.1% of planes and spheres, with no ghosts and no seams")
{
    const Folder folder;
    const auto with = [](Words more) {
        more.insert(more.end(),
                    {"--model", testFile("gallery/room.osgt"), "--first", "1", "--fps", "1", "--size", "32x18"});
        return more;
    };
    succeed(with({"render", dataFile("lidar.osgcuda"), "--set", "noise=0.1", "--set", "dropout=0.2", "--save",
                  "ranges=" + folder / "noisy.npy"}));
    judge("lidar", {"ranges=ranges.npy", "elevations=elevations.npy", "cloud=cloud.ply"},
          with({"--set", "noise=0", "--set", "dropout=0"}), folder);
}

TEST_CASE("particles fall, ocean's waves travel, and smoke rises")
{
    judge("particles", {"places=places.npy", "velocities=velocities.npy"},
          {"--set", "count=8192", "--frames", "9", "--size", "32x18"});
    judge("ocean", {"amplitudes=amplitudes.npy", "vertices=vertices.npy"},
          {"--first", "2", "--fps", "1", "--size", "32x18"});
    judge("smoke", {"density=density.npy", "result=result.npy", "scene=scene.npy"},
          {"--set", "swirl=0", "--frames", "4", "--size", "64x36"});
}
