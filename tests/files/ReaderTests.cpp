#include "support/Catch.h"
#include "support/Host.h"

#include <osgCuda/Files>

using namespace osgCuda;

TEST_CASE("Every key of the file format arrives in the Pipeline")
{
    const Folder folder;
    folder.write("kernels/k.cu", "");
    const Pipeline pipeline = readPipeline(folder.write("a.osgcuda", R"(version = 1
display = "edges"
[scene]
model = "cow.osgt"
format = "GL_RGBA16F"
samples = 4
clear = [0, 0.5, 1]
[parameters]
gain = 2
tint = [1.0, 0.9, 0.8]
soft = { value = 2.0, min = 0.5, max = 8 }
[images]
edges = { format = "r8", scale = 0.5 }
trail = { size = [512, 256], persistent = true, initial = 3 }
[buffers]
hits = { type = "struct", stride = 24, count = 10 }
taps = { type = "float", values = [0.25, 2] }
[[pass]]
source = 'kernels\k.cu'
kernel = "ns::blur<3>"
args = ["edges", 2, 0.1]
output = ["edges", "hits"]
over = "trail"
block = [16, 8]
grid = ["edges.height", 2]
shared_bytes = 128
constants = { weights = "taps" }
defines = { N = 3, F = 2.0, NAME = "x" }
include_dirs = ["kernels"]
textures.edges = { read = "normalized", filter = "linear", wrap = "mirror", coordinates = "normalized" }
[[pass]]
pixel = '''
return gain;'''
output = "trail"
)"));
    CHECK(pipeline.display == "edges");
    CHECK(std::tie(pipeline.scene.model, pipeline.scene.format, pipeline.scene.samples) ==
          std::tuple("cow.osgt", "rgba16f", 4));
    CHECK((pipeline.scene.clear == osg::Vec4(0, 0.5, 1, 1)));
    CHECK((pipeline.parameters.at("gain").value == 2.0));
    CHECK((pipeline.parameters.at("tint").value == osg::Vec3d(1, 0.9, 0.8)));
    CHECK(pipeline.parameters.at("soft").max == 8);
    CHECK(pipeline.images.at("edges").scale == 0.5);
    const Pipeline::Image& trail = pipeline.images.at("trail");
    CHECK((trail.width == 512 && trail.height == 256 && trail.persistent && trail.initial == osg::Vec4d(3, 3, 3, 3)));
    CHECK(pipeline.buffers.at("hits").stride == 24);
    CHECK(valuesOf<double>(*pipeline.buffers.at("taps").data) == std::vector{0.25, 2.0});

    using Words = std::vector<std::string>;
    const Pass::Spec& pass = pipeline.passes.at(0).spec();
    CHECK(pass.source == folder / "kernels/k.cu");
    CHECK((pass.kernel == "ns::blur<3>" && pass.over == "trail" && pass.sharedBytes == 128));
    CHECK(pass.args == Words{"edges", "2", "0.1"});
    CHECK(pass.outputs == Words{"edges", "hits"});
    CHECK(pass.block == std::vector{16U, 8U});
    CHECK(pass.grid == Words{"edges.height", "2"});
    CHECK(pass.constants.at("weights") == "taps");
    CHECK(pass.defines == std::map<std::string, std::string>{{"N", "3"}, {"F", "2.0"}, {"NAME", "x"}});
    CHECK(pass.includeDirs == Words{folder / "kernels"});
    const Sampling& sampling = pass.textures.at("edges");
    CHECK((sampling.normalizedRead && sampling.linearFilter && sampling.normalizedCoordinates &&
           sampling.wrap == Sampling::Wrap::Mirror));
    CHECK(pipeline.passes.at(1).spec().lines.at("code") == 33);
}

TEST_CASE("A mistake in a file is reported at its line")
{
    const Folder folder;
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"\ndispaly = 'a'", ":2: unknown key 'dispaly'"},
             {"[scene]\n\nmodle = 'a'", ":3: unknown key 'modle' in 'scene'"},
             {"[scene]\nformat = 'r8ui'", ":2: a scene cannot be rendered into r8ui"},
             {"[[pass]]\npixel = '1'\nouptut = 'a'", ":3: unknown key 'ouptut'"},
             {"\n[[pass]]\noutput = 'a'", ":2: a pass has exactly one of"},
             {"[[pass]]\nsource = 'a.cu'", ":1: the pass lacks 'kernel'"},
             {"[[pass]]\npixel = '1'\nblock = [0]", ":3: 'block' must be a whole number"},
             {"[images]\na = { format = 'rgba7' }", ":2: unknown format"},
             {"[images]\na = { size = [4] }", ":2: 'size' must be [width, height]"},
             {"[images]\na = { file = 'gone.png' }", ":2: gone.png: no such file"},
             {"[images]\na = 3", ":2: 'a' must be a table"},
             {"[parameters]\na = 'x'", ":2: 'a' must be a number"},
             {"[parameters]\na = [1, 2, 3, 4, 5]", ":2: a parameter has 1 to 4 numbers"},
             {"[parameters]\na = { value = 9, max = 8 }", ":2: 'a' is 9, outside its range"},
             {"version = 2\nnew_key = 1", ":1: the file has version 2"},
             {"\n\na = = 1", ":3: "},
         }) {
        const std::string file = folder.write("bad.osgcuda", text);
        CHECK_THAT(errorFrom([&] { readPipeline(file); }), has(file + message));
    }
    CHECK(errorFrom([&] { readPipeline(folder / "none.osgcuda"); }) == folder / "none.osgcuda: no such file");
}

TEST_CASE("A byte-order mark and CRLF load, and UTF-16 is named")
{
    const Folder folder;
    CHECK(readPipeline(folder.write("a.osgcuda", "\xEF\xBB\xBF"
                                                 "display = 'a'\r\n[scene]\r\nsamples = 2.0\r\n"))
              .scene.samples == 2);
    CHECK_THAT(errorFrom([&] {
                   readPipeline(folder.write("b.osgcuda", std::string("\xFF\xFE"
                                                                      "a\0=\0",
                                                                      6)));
               }),
               has("UTF-16"));
}
