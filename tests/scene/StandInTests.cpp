// A PostProcessNode that changes nothing must draw what a plain Group in its place does.
#include "scene/Sceneries.h"
#include "support/Framebuffer.h"

#include <osg/ClipControl>
#include <osg/Depth>

namespace {

using Scope = osgCuda::PostProcessNode::Scope;
using Picture = std::vector<float>;

constexpr const char* inversion = "make_float4(1 - scene.x, 1 - scene.y, 1 - scene.z, scene.w)";

struct Setting
{
    FramebufferKind framebuffer;
    std::function<void(Rig&)> prepare = [](Rig&) {};
    osgViewer::Viewer::ThreadingModel threading = osgViewer::Viewer::SingleThreaded;
};

osg::ref_ptr<osg::Group> processing(Scope scope, const std::string& code)
{
    const Node node = postProcessing(code);
    dynamic_cast<osgCuda::PostProcessNode&>(*node).setScope(scope);
    return node;
}

/// Of a viewport that is off the window's corner, on a transparent background.
Picture pictureOf(const Scenery& scenery, const osg::ref_ptr<osg::Group>& group, const Setting& setting)
{
    const Toolkit toolkit(setting.framebuffer);
    Rig rig(toolkit.context(), setting.threading);
    rig.viewer.getCamera()->setViewport(8, 4, 16, 16);
    rig.viewer.getCamera()->setClearMask(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    rig.viewer.getCamera()->setClearColor({0, 0, 0, 0});
    rig.add({scenery(*group)});
    setting.prepare(rig);
    return toolkit.thirdFrame(rig);
}

Picture inverted(Picture picture)
{
    for (std::size_t i = 0; i < picture.size(); ++i)
        if (const std::size_t y = i / 4 / Toolkit::side; i % 4 < 3 && i / 4 % Toolkit::side >= 8 && y >= 4 && y < 20)
            picture[i] = 1 - picture[i];
    return picture;
}

/// The count of values that differ by more than a float's rounding.
int differences(const Picture& a, const Picture& b, bool alpha = true)
{
    int count = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        count += (alpha || i % 4 < 3) && std::abs(a[i] - b[i]) > 1e-6 ? 1 : 0;
    return count;
}

Picture checkedGroup(const Scenery& scenery, const Setting& setting)
{
    Picture picture = pictureOf(scenery, new osg::Group, setting);
    CHECK(differences(picture, Picture(picture.size()), false) > 0);
    return picture;
}

/// The default scope's result is opaque.
void checkChildren(const Scenery& scenery, const Setting& setting)
{
    CHECK(differences(pictureOf(scenery, postProcessing("scene"), setting), checkedGroup(scenery, setting), false) ==
          0);
}

void checkView(const Scenery& scenery, Setting setting)
{
    const Picture expected = checkedGroup(scenery, setting);
    CHECK(differences(pictureOf(scenery, processing(Scope::View, "scene"), setting), expected) == 0);
    for (const auto threading : threadingModels) {
        INFO("threading model " << threading);
        setting.threading = threading;
        CHECK(differences(pictureOf(scenery, processing(Scope::View, inversion), setting), inverted(expected)) == 0);
    }
}

osg::ref_ptr<osg::Node> edges(osg::Group& group)
{
    return wholeViewSceneries().at("edges on a sibling")(group);
}

/// With depth 1 at the near plane of 0.01, and 0 at infinity.
void reverseDepth(Rig& rig)
{
    osg::Camera& camera = *rig.viewer.getCamera();
    camera.setProjectionMatrix(osg::Matrixd(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.01, 0));
    camera.setClearDepth(0);
    camera.getOrCreateStateSet()->setAttributeAndModes(new osg::Depth(osg::Depth::GEQUAL));
    camera.getOrCreateStateSet()->setAttribute(
        new osg::ClipControl(osg::ClipControl::LOWER_LEFT, osg::ClipControl::ZERO_TO_ONE));
}

osg::ref_ptr<osg::Node> wall(float distance, const osg::Vec4& colour, float right = 1)
{
    return rectangle(-distance, -distance, right * distance, distance, colour, -distance);
}

} // namespace

TEST_CASE("A node that changes nothing draws what a group does")
{
    const Messages messages;
    for (const auto& [name, scenery] : sceneries()) {
        INFO(name);
        checkChildren(scenery, {});
    }
    checkChildren([](osg::Group& g) { return holding(postProcessing("scene").get(), {sceneries().at("a HUD")(g)}); },
                  {});
    CHECK(messages.all() == none);
}

TEST_CASE("With the view as its scope, a copy gives a group's frame, and an inversion that frame inverted")
{
    const int samples = GENERATE(0, 4);
    const Messages messages;
    for (const auto& some : {sceneries(), wholeViewSceneries()})
        for (const auto& [name, scenery] : some) {
            INFO(name << ", " << samples << " samples");
            checkView(scenery, {{GL_RGBA8, GL_DEPTH24_STENCIL8, samples}});
        }
    CHECK(messages.all() == none);
}

TEST_CASE("Either scope follows the view's samples, depth format, and a framebuffer that OSG was not told of")
{
    const FramebufferKind kind = GENERATE(
        FramebufferKind{GL_RGBA8, GL_DEPTH24_STENCIL8, 4}, FramebufferKind{GL_RGBA8, GL_DEPTH24_STENCIL8, 0, false},
        FramebufferKind{GL_RGB8, GL_DEPTH_COMPONENT16, 4, false}, FramebufferKind{GL_RGBA8, GL_DEPTH32F_STENCIL8});
    INFO("colour 0x" << std::hex << kind.colour << ", depth 0x" << kind.depth << ", samples " << kind.samples);
    checkChildren(edges, {kind});
    checkView(edges, {kind});
}

TEST_CASE("An sRGB view keeps its dark steps, and kernels see its light")
{
    const Scenery dark = [](osg::Group& g) { return holding(&g, {tilted({0.001F, 0.003F, 0.2F, 1})}); };
    const bool byState = GENERATE(true, false);
    const Setting setting{{GL_SRGB8_ALPHA8}, [&](Rig& rig) {
                              if (byState)
                                  return rig.root->getOrCreateStateSet()->setMode(GL_FRAMEBUFFER_SRGB,
                                                                                  osg::StateAttribute::ON);
                              rig.state();
                              glEnable(GL_FRAMEBUFFER_SRGB);
                          }};
    const Picture expected = checkedGroup(dark, setting);
    const char* keepsLight = "scene.z < 0.21f ? scene : make_float4(1, 1, 1, 1)"; // Encoded, 0.2 is 0.48.
    CHECK(differences(pictureOf(dark, processing(Scope::Children, keepsLight), setting), expected, false) == 0);
    CHECK(differences(pictureOf(dark, processing(Scope::View, keepsLight), setting), expected) == 0);
}

TEST_CASE("The view's floats and packed colours survive a copy")
{
    const Setting setting{{static_cast<GLenum>(GENERATE(GL_RGBA16F, GL_RGBA32F, GL_RGB10_A2))}};
    CHECK(differences(pictureOf(edges, processing(Scope::View, "scene"), setting), checkedGroup(edges, setting)) == 0);
}

TEST_CASE("Reversed depth keeps its precision, and eyePosition follows the clip control")
{
    const Scenery walls = [](osg::Group& g) {
        return holding(&g, {wall(50000, {0, 1, 0, 1}, 0), wall(50001, {1, 0, 0, 1})});
    };
    const Setting setting{{GL_RGBA8, GL_DEPTH_COMPONENT32F}, reverseDepth};
    checkChildren(walls, setting);
    checkView(walls, setting);

    for (const Scope scope : {Scope::Children, Scope::View}) {
        const osg::ref_ptr<osgCuda::PostProcessNode> node = new osgCuda::PostProcessNode;
        node->setScope(scope);
        node->setBuffer("z", new osg::FloatArray(1));
        node->addPass(osgCuda::kernelCode(R"(#include <osgCuda/Kernel.cuh>
            __global__ void k(osgCuda::Input depth, osgCuda::Matrix inverse, float* z)
            { *z = osgCuda::eyePosition(depth, {2, 2}, inverse).z; })",
                                          "k")
                          .args({"depth", "depth.inverse_projection", "z"})
                          .output("z")
                          .over("z"));
        const Toolkit toolkit(setting.framebuffer);
        Rig rig(toolkit.context());
        reverseDepth(rig);
        rig.add({walls(*node)});
        CHECK(valuesOf<float>(*resultsOf(rig, *node, {"z"}).buffers.at("z")).at(0) == Approx(-50000).margin(0.05));
    }
}

TEST_CASE("A depth partition is processed once, when its near half is drawn")
{
    const Scenery nearAndFar = [](osg::Group& g) {
        return holding(&g, {wall(0.05F, {0, 1, 0, 1}, -0.5), wall(5000, {1, 0, 0, 1}, 0.5)});
    };
    checkView(nearAndFar,
              {{GL_RGBA8, GL_DEPTH24_STENCIL8, GENERATE(0, 4)}, [](Rig& rig) {
                   rig.viewer.getCamera()->setProjectionMatrixAsPerspective(90, 1, 0.01, 10000);
                   const osg::ref_ptr<osgViewer::DepthPartitionSettings> halves =
                       new osgViewer::DepthPartitionSettings(osgViewer::DepthPartitionSettings::FIXED_RANGE);
                   std::tie(halves->_zNear, halves->_zMid, halves->_zFar) = std::tuple(0.01, 10, 10000);
                   rig.viewer.getCamera()->setDrawBuffer(GL_COLOR_ATTACHMENT0); // The halves take these as they are.
                   rig.viewer.getCamera()->setReadBuffer(GL_COLOR_ATTACHMENT0);
                   rig.viewer.setUpDepthPartition(halves);
                   rig.viewer.stopThreading();
                   rig.viewer.getSlave(0)._camera->setClearColor({0, 0, 0, 0});
               }});
}
