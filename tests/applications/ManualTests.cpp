// The manual's samples, as they stand there. tests/Samples.cmake cuts them out.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "support/Command.h"
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <osgDB/FileUtils>

#include <numeric>

namespace {

std::filesystem::path buildFolder()
{
    return programFolder().parent_path();
}

Texture greyTexture(Rig& rig, const Bytes& pixels)
{
    return rig.texture(static_cast<int>(pixels.size()), 1, GL_R8, GL_RED, GL_UNSIGNED_BYTE, pixels.data());
}

/// Stands for a function that nvcc built.
void sumRows(const unsigned char* grey, std::size_t pitch, float* sums, CUstream_st* /*stream*/)
{
    sums[0] = static_cast<float>(std::accumulate(grey, grey + pitch, 0));
}

} // namespace

TEST_CASE("The README's program runs the README's kernel")
{
    const Folder folder;
    folder.write("amplify.cu", contentOf(buildFolder() / "manual/README-2.cuda"));
    Rig rig;
    const Texture radarTexture = greyTexture(rig, {10, 100, 200});
    const Texture displayTexture = new osg::Texture2D;
    osg::Group* root = rig.root;
#include "manual/README-1.cpp"
    osgDB::getDataFilePathList().push_front(folder / "");
    rig.frames();
    osgDB::getDataFilePathList().pop_front();
    CHECK(errorOf(*node) == "no error");
    CHECK(rig.read(*displayTexture, 3, GL_RED, GL_UNSIGNED_BYTE) == Bytes{20, 200, 255});
}

TEST_CASE("The manual's filter is a median over five")
{
    Rig rig;
    const Node node = new osgCuda::KernelNode;
    node->setTexture("radar", greyTexture(rig, {1, 1, 9, 9, 1, 1}));
#include "manual/filters-2.cpp"
    rig.add({node});
    CHECK(valuesOf<unsigned char>(*resultsOf(rig, *node, {"display"}).images.at("display")) == Bytes(6, 1));
}

TEST_CASE("The manual's node inverts its sibling")
{
    Rig rig;
    rig.add({rectangle(0, 0, 1, 1, {1, 0, 0, 0})});
    osg::Group* root = rig.root;
#include "manual/api-1.cpp"
    rig.frames();
    CHECK(rig.pixel(8, 8) == cyan);
}

TEST_CASE("The manual's result callback gets a buffer and an image")
{
    const Node node = postProcessing("scene");
    node->addPass(osgCuda::pixel("weights[1]").output("mask"));
    const osg::ref_ptr<osg::FloatArray> weights = new osg::FloatArray(2);
    weights->back() = 1;
    node->setBuffer("hits", weights);
    int calls = 0;
    const auto use = [&](const osg::FloatArray& hits, const osg::Image& mask) {
        CHECK(hits.asVector() == weights->asVector());
        CHECK(*mask.data() == 255);
        ++calls;
    };
#include "manual/api-2.cpp"
    Rig rig;
    rig.add({node});
    rig.frames();
    node->flushResults();
    CHECK(calls == 1);
}

TEST_CASE("The manual's callback pass gets its image and its buffer")
{
    Rig rig;
    const Node node = new osgCuda::KernelNode;
    node->setTexture("grey", greyTexture(rig, {1, 2, 4}));
    const unsigned rows = 1;
#include "manual/api-3.cpp"
    osgCuda::Pipeline pipeline = node->getPipeline();
    pipeline.passes.back().runsOnCpu();
    node->setPipeline(pipeline);
    rig.add({node});
    CHECK(dynamic_cast<osg::FloatArray&>(*resultsOf(rig, *node, {"sums"}).buffers.at("sums")).front() == 7);
}

TEST_CASE("The manual's geometry draws as many points as its kernel emits")
{
    const Folder folder;
    folder.write("emit.cu", "__global__ void emit(float3* p, unsigned* n) { p[threadIdx.x] = {0.53f, threadIdx.x / "
                            "4.0f + 0.03f, 0}; *n = 2; }");
    const Node node = new osgCuda::KernelNode;
    const osg::ref_ptr<osg::Geometry> geometry = rectangle(0, 0, 1, 1, {0, 1, 1, 1});
    geometry->setPrimitiveSet(0, new osg::DrawArrays(GL_POINTS, 0, 4));
#include "manual/geometry-2.cpp"
    Rig rig;
    rig.add({node, geometry});
    osgDB::getDataFilePathList().push_front(folder / "");
    rig.frames();
    osgDB::getDataFilePathList().pop_front();
    CHECK(rig.pixel(8, 4) == cyan);
    CHECK(rig.pixel(8, 8) != cyan);
}

TEST_CASE("osgcuda check takes each pipeline of the manual")
{
    const Variable path("OSG_FILE_PATH", dataFile(""));
    const Folder folder;
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(buildFolder() / "manual"))
        if (entry.path().extension() == ".toml" && entry.path().stem() != "porting-2") { // ForeignTests runs that.
            INFO(entry.path());
            succeed({"check", folder.write("sample.osgcuda", contentOf(entry.path()))});
            ++count;
        }
    CHECK(count > 0);
}
// NOLINTEND(bugprone-suspicious-include)
