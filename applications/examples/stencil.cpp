// Line strips increment the stencil, and kernels read those counts without a trip through the host.
#include "Scenery.h"

#include <osg/Geometry>
#include <osg/Stencil>

#include <iostream>

constexpr const char* source = R"(
#include <osgCuda/Kernel.cuh>
__global__ void countCrossings(osgCuda::Input strips, unsigned* crossings)
{
    const int2 p = osgCuda::pixel();
    if (p.x < strips.width && p.y < strips.height && strips.read(p).x >= 2)
        atomicAdd(crossings, 1);
})";

/// Five strips across and four up, which cross at twenty pixels.
osg::ref_ptr<osg::Camera> drawStrips()
{
    osg::ref_ptr<osg::Camera> camera = new osg::Camera;
    camera->setRenderOrder(osg::Camera::PRE_RENDER);
    camera->setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT);
    camera->attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, GL_DEPTH24_STENCIL8);
    camera->setClearMask(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    camera->setViewport(0, 0, exampleWidth, exampleHeight);
    camera->setReferenceFrame(osg::Camera::ABSOLUTE_RF);
    camera->setProjectionMatrixAsOrtho2D(-0.5, exampleWidth - 0.5, -0.5, exampleHeight - 0.5);

    const osg::ref_ptr<osg::Stencil> increment = new osg::Stencil;
    increment->setOperation(osg::Stencil::INCR, osg::Stencil::INCR, osg::Stencil::INCR);
    camera->getOrCreateStateSet()->setAttributeAndModes(increment);

    for (int i = 0; i < 9; ++i) {
        const float at = i < 5 ? 90.0F * static_cast<float>(i + 1) : 192.0F * static_cast<float>(i - 4);
        const osg::ref_ptr<osg::Vec3Array> points = new osg::Vec3Array;
        for (const float along : {20.0F, 250.0F, i < 5 ? 940.0F : 520.0F})
            points->push_back(i < 5 ? osg::Vec3(along, at, 0) : osg::Vec3(at, along, 0));
        const osg::ref_ptr<osg::Geometry> strip = new osg::Geometry;
        strip->setVertexArray(points);
        strip->addPrimitiveSet(new osg::DrawArrays(GL_LINE_STRIP, 0, 3));
        camera->addChild(strip);
    }
    return camera;
}

int main(int argc, char** argv)
{
    const osg::ref_ptr<osg::Camera> camera = drawStrips();
    const osg::ref_ptr<osg::Texture2D> display = new osg::Texture2D;
    display->setInternalFormat(GL_RGBA8);

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setCameraBuffer("strips", camera, osg::Camera::STENCIL_BUFFER);
    node->setTexture("display", display);
    node->setBuffer("crossings", new osg::UIntArray(1));
    node->addPass(osgCuda::kernelCode(source, "countCrossings").args({"strips", "crossings"}).output("crossings"));
    node->addPass(
        osgCuda::pixel("strips.x >= 2 ? make_float3(1, 1, 0) : make_float3(0, 0.5f, 1) * strips.x").output("display"));
    node->setResultCallback({"crossings"}, [](const osgCuda::Results& results) {
        if (results.frameNumber % 600 <= 1)
            std::cout << dynamic_cast<osg::UIntArray&>(*results.buffers.at("crossings")).front() << " crossings\n";
    });

    return runExample(argc, argv, {camera, node, showTexture(display)});
}
