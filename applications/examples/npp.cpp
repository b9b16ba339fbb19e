// NPP's mean and deviation of a texture. NPP wants linear memory, which a callback pass gets for any image.
#include "Scenery.h"

#include <osgCuda/Npp>

#include <nppi_statistics_functions.h>

#include <iostream>

/// NPP's scratch memory, kept for each context and view.
struct Scratch
{
    std::size_t bytes = 0;
    std::unique_ptr<void, decltype(&cudaFree)> memory{nullptr, cudaFree};
};

void meanAndDeviation(osgCuda::PassContext& pass)
{
    const NppStreamContext npp = osgCuda::nppContext(pass);
    const osgCuda::PassContext::Image grey = pass.image("grey");
    const NppiSize size{grey.width, grey.height};

    auto& scratch = pass.state<Scratch>();
    std::size_t bytes = 0;
    nppiMeanStdDevGetBufferHostSize_8u_C1R_Ctx(size, &bytes, npp);
    if (void* memory = nullptr; bytes > scratch.bytes && cudaMalloc(&memory, bytes) == cudaSuccess) {
        scratch.memory.reset(memory);
        scratch.bytes = bytes;
    }

    auto* figures = static_cast<double*>(pass.buffer("figures").pointer);
    if (bytes > scratch.bytes ||
        nppiMean_StdDev_8u_C1R_Ctx(static_cast<const Npp8u*>(grey.pointer), static_cast<int>(grey.pitch), size,
                                   static_cast<Npp8u*>(scratch.memory.get()), &figures[0], &figures[1],
                                   npp) != NPP_SUCCESS)
        throw std::runtime_error("nppiMean_StdDev failed");
}

int main(int argc, char** argv)
{
    const osg::ref_ptr<osg::Texture2D> colour = new osg::Texture2D;
    const osg::ref_ptr<osg::Texture2D> grey = new osg::Texture2D;
    grey->setInternalFormat(GL_LUMINANCE8);

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setTexture("colour", colour);
    node->setTexture("grey", grey);
    node->setBuffer("figures", new osg::DoubleArray(2));
    node->addPass(osgCuda::pixel("colour.y").output("grey"));
    node->addPass(osgCuda::callback(meanAndDeviation).args({"grey", "figures"}).output("figures"));
    node->setResultCallback({"figures"}, [](const osgCuda::Results& results) {
        const auto& figures = dynamic_cast<osg::DoubleArray&>(*results.buffers.at("figures"));
        if (results.frameNumber % 600 <= 1)
            std::cout << "mean " << figures[0] << " deviation " << figures[1] << '\n';
    });

    return runExample(argc, argv, {renderHarbour(colour), node, showTexture(grey)});
}
