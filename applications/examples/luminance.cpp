// A kernel's 8-bit result goes into a GL_LUMINANCE texture, which shows as grey. The kernel is ordinary CUDA on
// pointers and checks no bounds: rows are packed, and the block divides the image.
#include "Scenery.h"

constexpr const char* source = R"(
__global__ void toGrey(const uchar4* in, uchar* out, int width)
{
    const int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (77 * in[i].x + 150 * in[i].y + 29 * in[i].z) >> 8;
})";

int main(int argc, char** argv)
{
    const osg::ref_ptr<osg::Texture2D> colour = new osg::Texture2D;
    const osg::ref_ptr<osg::Texture2D> grey = new osg::Texture2D;
    grey->setInternalFormat(GL_LUMINANCE);

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setTexture("colour", colour);
    node->setTexture("grey", grey);
    node->addPass(osgCuda::kernelCode(source, "toGrey").args({"colour", "grey", "grey.width"}).output("grey"));

    return runExample(argc, argv, {renderHarbour(colour), node, showTexture(grey)});
}
