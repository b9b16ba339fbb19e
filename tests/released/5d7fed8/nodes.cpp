// The nodes in a scene: what they bind, show, reload and save.
#include "Rig.h"

#include <osgCuda/HeadlessContext.h>
#include <osgCuda/Inspector.h>
#include <osgCuda/KernelNode.h>
#include <osgCuda/PostProcessNode.h>

#include <osg/Texture2DArray>
#include <osg/TextureCubeMap>
#include <osg/TextureRectangle>
#include <osg/ValueObject>
#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

#include <chrono>
#include <fstream>
#include <thread>

using osgCuda::KernelNode;
using osgCuda::PostProcessNode;

namespace {

/// Applications derive from the nodes, and reach what is protected.
template <class Base> class Derived : public Base
{
public:
    void traverse(osg::NodeVisitor& visitor) override { Base::traverse(visitor); }
    void resizeGLObjectBuffers(unsigned contexts) override { Base::resizeGLObjectBuffers(contexts); }
    void releaseGLObjects(osg::State* state) const override { Base::releaseGLObjects(state); }

protected:
    ~Derived() override = default;
};

template <class Texture = osg::Texture2D> osg::ref_ptr<Texture> texture(GLint format)
{
    osg::ref_ptr<Texture> made = new Texture;
    made->setTextureWidth(4);
    made->setTextureHeight(4);
    made->setInternalFormat(format);
    made->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
    return made;
}

double shownRed(const Rig& rig)
{
    const osg::ref_ptr<osg::Image> image = new osg::Image;
    rig.context->makeCurrent();
    image->readPixels(0, 0, 4, 2, GL_RGBA, GL_UNSIGNED_BYTE);
    return image->getColor(0, 0).r();
}

void checkTextures()
{
    const osg::ref_ptr<osg::Texture2D> colour = texture(GL_RGBA8);
    const osg::ref_ptr<osg::Texture2D> packed = texture(GL_DEPTH24_STENCIL8_EXT);
    packed->setSourceFormat(GL_DEPTH_STENCIL_EXT);
    packed->setSourceType(GL_UNSIGNED_INT_24_8_EXT);
    const osg::ref_ptr<osg::Texture2DArray> layers = texture<osg::Texture2DArray>(GL_RGBA32F_ARB);
    layers->setTextureDepth(2);

    const osg::ref_ptr<osg::Camera> camera = new osg::Camera;
    camera->setRenderOrder(osg::Camera::PRE_RENDER);
    camera->setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT);
    camera->setReferenceFrame(osg::Transform::ABSOLUTE_RF);
    camera->setViewMatrix(osg::Matrixd::translate(9, 0, 0));
    camera->setViewport(0, 0, 4, 4);
    camera->setClearMask(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    camera->setClearColor({0.8F, 0, 0, 1});
    camera->setClearDepth(0.25);
    camera->setClearStencil(7);
    camera->attach(osg::Camera::COLOR_BUFFER, colour);
    camera->attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, packed);

    Rig rig(new Derived<KernelNode>);
    rig.root->addChild(camera);
    KernelNode& node = *rig.node;
    node.setTexture("colour", colour);
    node.setTexture("distance", packed);
    node.setStencilTexture("marks", packed);
    node.setStencilTexture("marks", packed, 0);
    node.setCamera("colour", camera);
    node.addPass(osgCuda::pixel("make_float4(colour.x, distance.x, marks.x, colour.view.m[12])").output("layer"));
    rig.request({"layer"});
    const auto writes = [&](osg::Texture* output, unsigned layer) {
        node.setTexture("layer", output, layer);
        return near((rig.frame().images.at("layer")->getColor(3, 1) - osg::Vec4(0.8F, 0.25, 7, 9)).length(), 0);
    };
    expect(writes(layers, 1));
    expect(writes(texture<osg::TextureCubeMap>(GL_RGBA32F_ARB), osg::TextureCubeMap::NEGATIVE_Y));
    expect(writes(texture<osg::TextureRectangle>(GL_RGBA32F_ARB), 0));
    expect(writes(texture(GL_RGBA32F_ARB), 0));
    expect(node.getTexture("colour") == colour && node.getTexture("unbound") == nullptr);
    expect(colour->getDataVariance() == osg::Object::DYNAMIC && !colour->getResizeNonPowerOfTwoHint());

    const osg::ref_ptr<KernelNode> shallow = new KernelNode(node);
    const osg::ref_ptr<KernelNode> deep = new KernelNode(node, osg::CopyOp::DEEP_COPY_ALL);
    node.setTexture("colour", nullptr);
    node.setCamera("colour", nullptr);
    expect(node.getTexture("colour") == nullptr && shallow->getTexture("colour") == colour);
    expect(deep->getTexture("colour") == colour && deep->getPipeline().passes.size() == 1);
    expect(deep->libraryName() == std::string("osgCuda") && deep->className() == std::string("KernelNode"));
    expect(osgDB::writeNodeFile(*deep, "node.osgb"));
    expect(osgDB::readRefFile<KernelNode>("node.osgb")->getTexture("colour") != nullptr);
}

void checkOrder()
{
    Rig rig;
    KernelNode& node = *rig.node;
    node.setCameraBuffer("window", rig.camera, osg::Camera::COLOR_BUFFER);
    node.setRenderOrder(osg::Camera::POST_RENDER);
    rig.request({"window"});
    expect(near(redIn(rig.frame(), "window"), 0.2));

    node.resizeGLObjectBuffers(8);
    node.releaseGLObjects();
    node.setRenderOrder(osg::Camera::PRE_RENDER, 1);
    node.setDrawCamera(rig.camera);
    rig.camera->setClearColor({0.8F, 0, 0, 1});
    expect(near(redIn(rig.frame(), "window"), 0.8));
    node.setDrawCamera(nullptr);
}

void checkPostProcessing()
{
    const osg::ref_ptr<PostProcessNode> node = new Derived<PostProcessNode>;
    const osg::ref_ptr<osgDB::Options> options = new osgDB::Options("inspect model=wall.obj");
    options->setDatabasePath(folder);
    expect(!node->loadPipeline("missing.osgcuda") && node->getError().has_value());
    expect(node->loadPipeline("gain.osgcuda", options) && node->getPipeline().passes.size() == 1);
    const osg::ref_ptr<PostProcessNode> copy = new PostProcessNode(*node);
    const osg::ref_ptr<PostProcessNode> deep = new PostProcessNode(*node, osg::CopyOp::DEEP_COPY_ALL);
    osgCuda::inspect(*copy);
    osgCuda::inspect(*deep, true);
    expect(copy->getEventCallback() != nullptr && deep->className() == std::string("PostProcessNode"));

    const osg::ref_ptr<PostProcessNode> loaded = osgDB::readRefFile<PostProcessNode>("gain.osgcuda", options);
    std::string model;
    expect(loaded->getChild(0)->getUserValue("osgCuda.model", model) && loaded->getEventCallback() != nullptr);
    for (const char* file : {"saved.osgt", "saved.osgb", "saved.osgcuda"}) {
        expect(osgDB::writeNodeFile(*osg::ref_ptr(new PostProcessNode(*node)), file));
        expect(osgDB::readRefFile<PostProcessNode>(file)->getPipeline().parameters.at("gain").max == 2);
    }

    const auto write = [](const char* red) {
        std::ofstream("edited.osgcuda") << "[parameters]\nred = " << red
                                        << "\n[[pass]]\npixel = 'make_float4(red, 0, 0, 0.5F)'\noutput = 'result'\n";
    };
    write("1");
    node->loadPipeline("edited.osgcuda");
    node->setAutoReload(true);
    Rig rig(node);
    rig.frame();
    expect(near(shownRed(rig), 1));
    node->setBlending(true);
    rig.frame();
    expect(near(shownRed(rig), 0.6));
    write("0.6");
    for (int i = 0; i < 3000 && !near(shownRed(rig), 0.4); ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        rig.frame();
    }
    expect(near(shownRed(rig), 0.4));
}

} // namespace

void checkNodes()
{
    checkTextures();
    checkOrder();
    checkPostProcessing();
}
