// What is particular to Scope::View. StandInTests has the scenes.
#include "scene/Sceneries.h"
#include "support/Command.h"
#include "support/Framebuffer.h"

#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

namespace {

osg::ref_ptr<osgCuda::PostProcessNode> overView(const std::string& code)
{
    osg::ref_ptr<osgCuda::PostProcessNode> node = dynamic_cast<osgCuda::PostProcessNode*>(postProcessing(code).get());
    node->setScope(osgCuda::PostProcessNode::Scope::View);
    return node;
}

osg::ref_ptr<osg::Node> redView(float z = 0)
{
    return rectangle(0, 0, 1, 1, {1, 0, 0, 1}, z);
}

} // namespace

TEST_CASE("The view's depth is the scene's, though an overlay clears it")
{
    const osg::ref_ptr<osg::Camera> hud = new osg::Camera;
    hud->setClearMask(GL_DEPTH_BUFFER_BIT);
    Rig rig;
    rig.add({overView("depth"), redView(0.6F), hud});
    rig.frames();
    CHECK(rig.pixel(8, 8) == Rgba{51, 0, 0, 255}); // (1 - 0.6) / 2
}

TEST_CASE("Nodes over one view run in the order of the cull, also with the other scope between them")
{
    const Node halves = postProcessing("scene * 0.5f");
    halves->addChild(overView("scene + 0.4f"));
    Rig rig;
    rig.add({halves, overView("scene + 0.2f"), overView("scene * 2")});
    rig.frames();
    CHECK(rig.pixel(8, 8) == Rgba{204, 204, 204, 255});
}

TEST_CASE("A camera's attachments get the processed picture, and its other targets stay")
{
    const unsigned samples = GENERATE(0U, 4U);
    const Texture first = sized(4, 4);
    const Texture second = sized(4, 4);
    const osg::ref_ptr<osg::Camera> camera =
        holding(offscreenCamera(4, 4).get(), {overView("make_float4(0, scene.x, 1, 1)"), redView()});
    camera->attach(osg::Camera::COLOR_BUFFER0, first, 0, 0, false, samples, samples);
    camera->attach(osg::Camera::COLOR_BUFFER1, second, 0, 0, false, samples, samples);
    Rig rig;
    rig.add({camera});
    rig.frames();
    const auto corner = [&](osg::Texture& texture) {
        const Bytes all = rig.read<unsigned char>(texture);
        return Rgba{all[0], all[1], all[2], all[3]};
    };
    CHECK(corner(*first) == cyan);
    CHECK(corner(*second) == Rgba{255, 0, 0, 255});
    CHECK(rig.pixel(8, 8) == Rgba{0, 0, 0, 255});
}

TEST_CASE("Each eye of an anaglyph is processed once")
{
    Rig rig;
    const osg::ref_ptr<osg::DisplaySettings> stereo = new osg::DisplaySettings;
    stereo->setStereo(true);
    stereo->setStereoMode(osg::DisplaySettings::ANAGLYPHIC);
    rig.viewer.setDisplaySettings(stereo);
    rig.add({overView("scene + 0.2f")});
    rig.frames(2);
    CHECK(rig.pixel(8, 8) == Rgba{51, 51, 51, 255});
}

TEST_CASE("A buffer that the view lacks is named once, and the picture stays")
{
    const Messages messages;
    const Toolkit toolkit({GL_RGBA8, GL_DEPTH_COMPONENT24});
    Rig rig(toolkit.context());
    const Node node = overView("stencil");
    rig.add({node, redView()});
    CHECK(toolkit.thirdFrame(rig).at(0) == 1);
    CHECK_THAT(errorOf(*node), has("the camera has no stencil buffer"));
    CHECK(messages.all().size() == 1);
}

TEST_CASE("The scope comes from a file, is saved, outlasts a new pipeline, and can change between frames")
{
    using Scope = osgCuda::PostProcessNode::Scope;
    const Folder folder;
    const std::string pass = "[[pass]]\npixel = '1 - scene'\noutput = 'result'\n";
    const osg::ref_ptr<osgCuda::PostProcessNode> node = new osgCuda::PostProcessNode;
    node->loadPipeline(folder.write("a.osgcuda", "[scene]\nscope = 'view'\n" + pass));
    for (const char* name : {"b.osgcuda", "b.osgt", "b.osgb"}) {
        REQUIRE(osgDB::writeNodeFile(*node, folder / name));
        CHECK(osgDB::readRefFile<osgCuda::PostProcessNode>(folder / name)->getPipeline().scene.scope == Scope::View);
    }
    Rig rig;
    rig.add({node, redView()});
    for (const Scope scope : {Scope::View, Scope::Children, Scope::View}) {
        node->setScope(scope);
        node->loadPipeline(folder.write("c.osgcuda", pass));
        rig.frames();
        CHECK(rig.pixel(8, 8) == (scope == Scope::View ? Rgba{0, 255, 255, 0} : Rgba{255, 0, 0, 255}));
    }
    CHECK_THAT(errorOfPipeline("[scene]\nscope = 'veiw'"), has(":2: 'scope' cannot be 'veiw'; did you mean 'view'?"));
}

TEST_CASE("A file's samples and format come before the view's")
{
    const Folder folder;
    const osg::ref_ptr<osgCuda::PostProcessNode> node =
        holding(new osgCuda::PostProcessNode, {tilted({0.2F, 0.2F, 0.2F, 1})});
    node->loadPipeline(folder.write("a.osgcuda", "[scene]\nsamples = 0\nformat = 'rgba8'"));
    const Toolkit toolkit({GL_SRGB8_ALPHA8, GL_DEPTH24_STENCIL8, 4});
    Rig rig(toolkit.context());
    rig.root->getOrCreateStateSet()->setMode(GL_FRAMEBUFFER_SRGB, osg::StateAttribute::ON);
    rig.add({node});
    const Bytes stored = valuesOf<unsigned char>(*resultsOf(rig, *node, {"scene"}).images.at("scene"));
    CHECK(std::set(stored.begin(), stored.end()) == std::set<unsigned char>{0, 51, 255});
}
