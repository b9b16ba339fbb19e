// Slips in an application, which must not pass in silence.
#include "support/Rig.h"

#include <osgCuda/Files>
#include <osgCuda/PassContext>

TEST_CASE("A name that is set to no effect gets one warning, with the name that was meant")
{
    const Messages messages;
    Rig rig;
    const Node node =
        pixelNode(rig.texture(4, 4, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE), sized(4, 4, GL_RGBA8), "in * gain");
    node->addPass(osgCuda::filter("gaussian").input("out").output("display").setting("sigma", "gain2"));
    for (const char* name : {"gain", "gain2", "spare"})
        node->setParameter(name, 1);
    rig.add({node});
    rig.frames();
    REQUIRE(messages.all().empty());

    const auto warning = [&] {
        const std::size_t before = messages.all().size();
        rig.frames(2);
        REQUIRE(messages.all().size() == before + 1);
        return messages.all().back();
    };
    node->setTexture("dispaly", new osg::Texture2D);
    CHECK_THAT(warning(), has("no pass uses the bound image 'dispaly'; did you mean 'display'?"));
    node->setParameter("gian", 2);
    CHECK_THAT(warning(), has("no pass uses the parameter 'gian'; did you mean 'gain'?"));
    node->setCamera("none", rig.viewer.getCamera());
    CHECK_THAT(warning(), has("a camera is named for 'none'"));
    CHECK(errorOf(*node) == "no error");
}

TEST_CASE("A node whose draw camera is deleted says so, and runs again without one")
{
    const Messages messages;
    Rig rig;
    const Texture out = sized(1, 1, GL_RGBA8);
    const Node node = pixelNode(rig.texture(1, 1, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE), out, "1 + in");
    node->setDrawCamera(osg::ref_ptr(new osg::Camera));
    rig.add({node});
    rig.frames(3);
    REQUIRE(messages.all().size() == 1);
    CHECK_THAT(messages.all()[0], has("draw camera has been deleted"));
    node->setDrawCamera(nullptr);
    rig.frames();
    CHECK(rig.read(*node->getTexture("out"), 4, GL_RGBA, GL_UNSIGNED_BYTE) == Bytes(4, 255));
}

TEST_CASE("A file that does not load is the node's error at once, until it has another pipeline")
{
    const Node node = new osgCuda::KernelNode;
    REQUIRE_FALSE(node->loadPipeline("none.osgcuda"));
    CHECK(errorOf(*node) == "none.osgcuda: no such file");
    node->setPipeline({});
    CHECK(errorOf(*node) == "no error");
}

TEST_CASE("setBuffer copies its array again, dirty or not")
{
    const osg::ref_ptr<osg::FloatArray> level = new osg::FloatArray(1);
    const Node node = postProcessing("level[0] / 255");
    Rig rig;
    rig.add({node});
    for (int value = 1; value <= 2; ++value) {
        level->front() = static_cast<float>(value);
        node->setBuffer("level", level);
        rig.frames();
        CHECK(rig.pixel(1, 1)[0] == value);
    }
}

TEST_CASE("check() goes by the sizes and formats that textures were given")
{
    const Node node = new osgCuda::KernelNode;
    node->setTexture("in", sized(8, 4, GL_R16));
    node->setTexture("out", new osg::Texture2D);
    node->addPass(osgCuda::filter("box").input("in").output("out"));
    node->addPass(osgCuda::kernelCode("__global__ void k(unsigned short* p) {}", "k").args({"out"}).output("out"));
    CHECK_NOTHROW(node->check());
    node->setTexture("out", sized(4, 4, GL_R16));
    CHECK_THAT(errorFrom([&] { node->check(); }), has("'in' is 8x4 and 'out' is 4x4"));
}

TEST_CASE("What a pass would ignore or round is refused")
{
    const auto errorWith = [](const osgCuda::Pass& pass) {
        const Node node = new osgCuda::PostProcessNode;
        node->setParameter("softness", 1);
        node->addPass(pass);
        return errorFrom([&] { node->check(); });
    };
    osgCuda::Pass kernel = osgCuda::kernelCode(
        "#include <osgCuda/Kernel.cuh>\n__global__ void k(osgCuda::Input in, unsigned long long seed) {}", "k");
    CHECK_THAT(errorWith(kernel.args({"scene", "6364136223846793005"})), has("6364136223846793005 would be rounded"));
    CHECK_THAT(errorWith(kernel.args({"scene", "9007199254740992"}).texture("scene", {})),
               has("does not take it as a cudaTextureObject_t"));
    CHECK_THAT(errorWith(osgCuda::callback([](osgCuda::PassContext&) {}).block(8)), has("launches nothing"));
    CHECK_THAT(errorWith(osgCuda::filter("gaussian").input("scene").output("a").setting("sigma", ":softness")),
               has("':softness' lacks a type"));
    CHECK_THAT(
        errorFrom([] { osgCuda::readPipeline(Folder().write("a.osgcuda", "[parameters]\nseed = 9007199254740993")); }),
        has("a.osgcuda:2: 9007199254740993 would be rounded"));
}

TEST_CASE("A filter's mistakes are refused at their line")
{
    const auto refusal = [](const std::string& keys) {
        return errorOfPipeline(
            "[parameters]\nbig = 99\n[images]\nin = { initial = 1 }\nsmall = { scale = 0.5 }\n[buffers]\n"
            "b = { type = 'float', count = 4 }\n[[pass]]\ninput = 'in'\n" +
            keys);
    };
    CHECK_THAT(refusal("output = 'a'\nfilter = 'gausian'"),
               has(":11: unknown filter 'gausian'; did you mean 'gaussian'?"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'gaussian'"), has("lacks 'sigma'"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'box'\nsigma = 1"), has(":12: pass 1 (box) has no setting 'sigma'"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'box'\nradious = 1"), has("did you mean 'radius'?"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'box'\nradius = 1.5"),
               has(":12: pass 1 (box): radius must be a whole number from 0 to 1024"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'median'\nradius = 'big'"), has("from 0 to 32, which 'big' is not"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'gaussian'\nsigma = -1"), has("at least 0"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'gaussian'\nsigma = 400"), has("a third of the largest radius"));
    CHECK_THAT(refusal("output = 'small'\nfilter = 'sobel'"), has("'in' is 16x16 and 'small' is 8x8; add a resize"));
    CHECK_THAT(refusal("output = 'b'\nfilter = 'sobel'"), has("writes an image"));
    CHECK_THAT(refusal("output = 'b'\nfilter = 'statistics'"), has("writes 4 of double, but 'b' has 4 of float"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'histogram'\nrange = [1, 1]"), has("the lower first"));
    CHECK_THAT(refusal("output = 'a'\nfilter = 'histogram'\nchannel = 4"), has("from 0 to 3"));
}
