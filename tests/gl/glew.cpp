// A program with a GLEW of its own, which it starts before or after the library starts its copy.
#include <GL/glew.h>

#include <osgCuda/HeadlessContext>
#include <osgCuda/PostProcessNode>

#include <osgViewer/Viewer>

#include <array>
#include <iostream>

int main(int argc, char** /*argv*/)
{
    const bool startsFirst = argc > 1;
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(8, 8);
    if (!context->realize() || !context->makeCurrent())
        return 1;
    if (startsFirst) {
        glewInit();
        glGenSamplers = nullptr; // The library would crash if it shared this table.
    }

    const osg::ref_ptr<osgCuda::PostProcessNode> node = new osgCuda::PostProcessNode;
    node->addPass(osgCuda::pixel("make_float3(depth.x) - make_float3(scene)").output("result"));
    osgViewer::Viewer viewer;
    viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    viewer.getCamera()->setGraphicsContext(context);
    viewer.getCamera()->setViewport(0, 0, 8, 8);
    viewer.getCamera()->setClearColor({1, 0, 0, 1});
    viewer.setSceneData(node);
    viewer.frame();

    context->makeCurrent();
    const bool untouched = glGenSamplers == nullptr;
    glewInit();
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    std::array<unsigned char, 4> pixel{};
    glReadPixels(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    std::cout << (untouched ? "untouched " : "changed ") << +pixel[0] << ' ' << +pixel[1] << ' ' << +pixel[2];
}
