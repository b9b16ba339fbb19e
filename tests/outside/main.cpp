// The main job, from outside: a camera's texture goes through a kernel. Returns 0 if the result is right.
#include <osgCuda/HeadlessContext.h>
#include <osgCuda/KernelNode>

#include <osg/Texture2D>
#include <osgViewer/Viewer>

int main()
{
    const osg::ref_ptr<osg::Texture2D> rendered = new osg::Texture2D;
    rendered->setTextureSize(8, 8);
    rendered->setInternalFormat(GL_RGBA8);
    const osg::ref_ptr<osg::Camera> camera = new osg::Camera;
    camera->setRenderOrder(osg::Camera::PRE_RENDER);
    camera->setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT);
    camera->setClearColor({0.2F, 0, 0, 1});
    camera->attach(osg::Camera::COLOR_BUFFER, rendered);

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->addChild(camera);
    node->setTexture("rendered", rendered);
    node->setTexture("shown", new osg::Texture2D);
    node->addPass(osgCuda::pixel("2 * rendered").output("shown"));
    int red = 0;
    node->setResultCallback({"shown"},
                            [&](const osgCuda::Results& results) { red = *results.images.at("shown")->data(); });

    osgViewer::Viewer viewer;
    viewer.getCamera()->setGraphicsContext(new osgCuda::HeadlessContext(8, 8));
    viewer.getCamera()->setViewport(0, 0, 8, 8);
    viewer.setSceneData(node);
    viewer.frame();
    node->flushResults();
    return red == 102 ? 0 : 1;
}
