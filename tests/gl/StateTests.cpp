// GL state that an application has set behind OSG's back must neither change a result nor be changed.
#include "support/Command.h"
#include "support/Framebuffer.h"

namespace {

struct Oddity
{
    const char* name;
    GLenum query;
    std::function<void()> set;
};

Oddity transfer(const char* name, GLenum parameter, float value)
{
    return {name, parameter, [=] { glPixelTransferf(parameter, value); }};
}

Oddity enabled(
    const char* name, GLenum capability, const std::function<void()>& more = [] {})
{
    return {name, capability, [=] {
                glEnable(capability);
                more();
            }};
}

std::vector<Oddity> oddities()
{
    return {transfer("red scale", GL_RED_SCALE, 0.5),
            transfer("green bias", GL_GREEN_BIAS, 0.5),
            transfer("depth scale", GL_DEPTH_SCALE, 0.5),
            transfer("index offset", GL_INDEX_OFFSET, 3),
            transfer("colour map", GL_MAP_COLOR, 1),
            enabled("alpha test", GL_ALPHA_TEST, [] { glAlphaFunc(GL_NEVER, 0); }),
            enabled("logic op", GL_COLOR_LOGIC_OP, [] { glLogicOp(GL_CLEAR); }),
            enabled("culling", GL_CULL_FACE, [] { glCullFace(GL_FRONT_AND_BACK); }),
            enabled("sample coverage", GL_SAMPLE_COVERAGE, [] { glSampleCoverage(0, GL_FALSE); }),
            enabled("sRGB", GL_FRAMEBUFFER_SRGB),
            {"row length", GL_PACK_ROW_LENGTH, [] { glPixelStorei(GL_PACK_ROW_LENGTH, 100); }},
            {"read buffer", GL_READ_BUFFER, [] { glReadBuffer(GL_NONE); }},
            {"draw buffer", GL_DRAW_BUFFER, [] {}},
            {"framebuffer", GL_DRAW_FRAMEBUFFER_BINDING, [] {}}};
}

float stateOf(GLenum query)
{
    float value = 0;
    glGetFloatv(query, &value);
    return value;
}

} // namespace

TEST_CASE("Odd GL state changes no result, and stays")
{
    const Variable staging("OSGCUDA_STAGING", GENERATE("", "pbo"));
    const auto scope = GENERATE(osgCuda::PostProcessNode::Scope::Children, osgCuda::PostProcessNode::Scope::View);
    for (const Oddity& oddity : oddities()) {
        INFO(oddity.name << ", scope " << static_cast<int>(scope));
        const Toolkit toolkit({GL_RGBA8, GL_DEPTH24_STENCIL8, 4});
        Rig rig(toolkit.context());
        osg::Camera& camera = *rig.viewer.getCamera();
        camera.setClearMask(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        camera.setClearColor({0.2F, 0.4F, 0, 1});
        camera.setClearDepth(0.2);
        camera.setClearStencil(51);
        const Node node = postProcessing("make_float4(scene.x + stencil.x / 255, scene.y, depth.x, 1)");
        dynamic_cast<osgCuda::PostProcessNode&>(*node).setScope(scope);
        rig.add({node});

        // In the third frame alone, and up to its end, where the frame is read.
        float wanted = 0;
        float left = -1;
        rig.frames(2);
        rig.state();
        glPushAttrib(GL_ENABLE_BIT | GL_PIXEL_MODE_BIT);
        glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
        oddity.set();
        wanted = stateOf(oddity.query);
        camera.setFinalDrawCallback(calling([&](osg::RenderInfo&) {
            left = stateOf(oddity.query);
            glPopClientAttrib();
            glPopAttrib();
        }));
        rig.frames();
        camera.setFinalDrawCallback(nullptr);
        const std::vector<float> frame = toolkit.thirdFrame(rig);
        CHECK(left == wanted);
        CHECK(Rgba{static_cast<int>(std::lround(frame[0] * 255)), static_cast<int>(std::lround(frame[1] * 255)),
                   static_cast<int>(std::lround(frame[2] * 255))} == Rgba{102, 102, 51});
    }
}

TEST_CASE("Depth is read on GL 3.3, where a framebuffer must name no buffer that it lacks", "[cpu]")
{
    const Variable version("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT");
    const Variable extension("MESA_EXTENSION_OVERRIDE", "-GL_ARB_ES2_compatibility");
    const Folder folder;
    for (const std::string scene : {"samples = 0", "samples = 4", "scope = 'view'"}) {
        INFO(scene);
        succeed({"render", folder.write("a.osgcuda", "[images]\nunused = {}\n[scene]\n" + scene), "--size", "2x1",
                 "--save", "depth=" + folder / "d.npy"});
        CHECK(pixelsOf<float>(folder / "d.npy") == std::vector<float>{1, 1});
    }
}

TEST_CASE("A camera's buffer is read from the framebuffer that a toolkit has bound")
{
    const Toolkit toolkit({GL_RGBA8, GL_DEPTH24_STENCIL8, 0, false});
    Rig rig(toolkit.context());
    rig.viewer.getCamera()->setClearColor({0, 1, 1, 1});
    const Node node = new osgCuda::KernelNode;
    node->setCameraBuffer("in", rig.viewer.getCamera(), osg::Camera::COLOR_BUFFER);
    node->setRenderOrder(osg::Camera::POST_RENDER);
    rig.add({node});
    CHECK(resultsOf(rig, *node, {"in"}).images.at("in")->data()[1] == 255);
}

TEST_CASE("An image that was drawn before it was bound reaches the kernel as it is")
{
    const std::vector<float> values(std::size_t{4} * 300 * 200, 7.5F);
    const osg::ref_ptr<osg::Image> image = makeImage(300, 200, GL_RGBA, GL_FLOAT, values.data());
    image->setInternalTextureFormat(GL_RGBA32F);
    const Texture texture = new osg::Texture2D(image);
    Rig rig;
    rig.add({showing(texture)});
    rig.frames();
    const Node node = new osgCuda::KernelNode;
    node->setTexture("in", texture);
    rig.add({node});
    CHECK((valuesOf<float>(*resultsOf(rig, *node, {"in"}).images.at("in")) == values));
}
