// A camera renders into one texture, a kernel writes a second, and a quad shows that in the same frame.
#include "Scenery.h"

int main(int argc, char** argv)
{
    const osg::ref_ptr<osg::Texture2D> radar = new osg::Texture2D;
    const osg::ref_ptr<osg::Texture2D> display = new osg::Texture2D; // It takes its size and format from the input.

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setTexture("radar", radar);
    node->setTexture("display", display);
    node->setParameter("gain", 1.6);
    node->addPass(
        osgCuda::kernel(dataFile("threshold.cu"), "threshold").args({"radar", "display", "gain"}).output("display"));

    return runExample(argc, argv, {renderHarbour(radar), node, showTexture(display)});
}
