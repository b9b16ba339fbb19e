// A kernel that nvcc built, launched with <<<>>> from a callback pass.
#include "Scenery.h"

#include <osgCuda/PassContext>

void posterize(osgCuda::PassContext& pass); // In posterize.cu.

int main(int argc, char** argv)
{
    const osg::ref_ptr<osg::Texture2D> picture = new osg::Texture2D;

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setTexture("picture", picture);
    node->setParameter("levels", 4);
    node->addPass(osgCuda::callback(posterize).args({"surface:picture", "levels"}).output("picture"));

    return runExample(argc, argv, {renderHarbour(picture), node, showTexture(picture)});
}
