// A frame that inverts one RGBA8 texture into another: a KernelNode against the best hand-written interop.
#include "Bench.h"
#include "HandWritten.h"

#include <osg/Geometry>

#include <algorithm>
#include <array>

namespace {

constexpr const char* nodeKernel = R"(
#include <osgCuda/Kernel.cuh>
__global__ void invert(osgCuda::Input in, osgCuda::Output out)
{
    const int2 p = osgCuda::pixel();
    out.write(p, 1 - in.read(p));
})";

constexpr const char* baselineKernels = R"(
extern "C" __global__ void onePixel(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        const uchar4 v = tex2D<uchar4>(in, x, y);
        surf2Dwrite(make_uchar4(~v.x, ~v.y, ~v.z, ~v.w), out, 4 * x, y);
    }
}
extern "C" __global__ void fourPixels(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (4 * x < width && y < height) {
        const uint4 v = surf2Dread<uint4>(in, 16 * x, y);
        surf2Dwrite(make_uint4(~v.x, ~v.y, ~v.z, ~v.w), out, 16 * x, y);
    }
})";

/// Registers once, maps both textures in one call, and keeps its texture and surface objects.
class Baseline
{
public:
    Baseline(osg::State& state, const osg::Texture2D& input, const osg::Texture2D& output)
        : _width(input.getTextureWidth()), _height(input.getTextureHeight())
    {
        const std::array textures{&input, &output};
        for (std::size_t i = 0; i < 2; ++i) {
            check(cuda().cuGraphicsGLRegisterImage(&_resources.at(i),
                                                   textures.at(i)->getTextureObject(state.getContextID())->id(),
                                                   GL_TEXTURE_2D, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST),
                  "register a texture");
            _cuda.atEnd([resource = _resources.at(i)] { cuda().cuGraphicsUnregisterResource(resource); });
        }
        check(cuda().cuGraphicsMapResources(2, _resources.data(), _cuda.stream()), "map");
        for (std::size_t i = 0; i < 2; ++i) {
            CUDA_RESOURCE_DESC array{};
            check(cuda().cuGraphicsSubResourceGetMappedArray(&array.res.array.hArray, _resources.at(i), 0, 0),
                  "reach a texture");
            check(cuda().cuSurfObjectCreate(&_surfaces.at(i), &array), "create a surface");
            _cuda.atEnd([surface = _surfaces.at(i)] { cuda().cuSurfObjectDestroy(surface); });
            CUDA_TEXTURE_DESC sampling{};
            sampling.flags = CU_TRSF_READ_AS_INTEGER;
            if (i == 0)
                check(cuda().cuTexObjectCreate(&_texture, &array, &sampling, nullptr), "create a texture");
        }
        _cuda.atEnd([texture = _texture] { cuda().cuTexObjectDestroy(texture); });
        check(cuda().cuGraphicsUnmapResources(2, _resources.data(), _cuda.stream()), "unmap");
    }

    void run(bool fourPixels)
    {
        std::array<void*, 4> arguments{fourPixels ? _surfaces.data() : &_texture, &_surfaces[1], &_width, &_height};
        check(cuda().cuGraphicsMapResources(2, _resources.data(), _cuda.stream()), "map");
        _cuda.launch(fourPixels ? _fourPixels : _onePixel, fourPixels ? _width / 4 : _width, _height, arguments.data());
        if (!std::exchange(_proven.at(fourPixels ? 1 : 0), true)) // A fault must show before the unmap.
            check(cuda().cuStreamSynchronize(_cuda.stream()), "run the baseline");
        check(cuda().cuGraphicsUnmapResources(2, _resources.data(), _cuda.stream()), "unmap");
    }

private:
    HandWritten _cuda{baselineKernels};
    CUfunction _onePixel = _cuda.kernel("onePixel");
    CUfunction _fourPixels = _cuda.kernel("fourPixels");
    int _width;
    int _height;
    std::array<CUgraphicsResource, 2> _resources{};
    std::array<CUsurfObject, 2> _surfaces{};
    CUtexObject _texture = 0;
    std::array<bool, 2> _proven{};
};

void benchSize(int width, int height)
{
    Stage stage;
    const std::vector<unsigned char> pixels = randomBytes(std::size_t{4} * width * height);
    std::vector<unsigned char> inverted(pixels.size());
    std::transform(pixels.begin(), pixels.end(), inverted.begin(), [](unsigned char v) { return 255 - v; });
    const auto input = stage.makeTexture(width, height, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    const auto output = stage.makeTexture(width, height, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    const osg::ref_ptr<osg::Geometry> quad = osg::createTexturedQuadGeometry({0, 0, 0}, {1, 0, 0}, {0, 1, 0});
    quad->getOrCreateStateSet()->setTextureAttributeAndModes(0, output);
    stage.scenery().addChild(quad);

    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setBackend(osgCuda::Backend::Cuda);
    node->setTexture("in", input);
    node->setTexture("out", output);
    node->addPass(osgCuda::kernelCode(nodeKernel, "invert").args({"in", "out"}).output("out"));
    const osg::ref_ptr<osgCuda::KernelNode> copying = new osgCuda::KernelNode(*node);
    copying->setBackend(osgCuda::Backend::CudaCopy);
    Baseline baseline(stage.state(), *input, *output);
    const std::vector<osg::ref_ptr<osg::Node>> rivals{makeCallbackCamera([&] { baseline.run(false); }),
                                                      makeCallbackCamera([&] { baseline.run(true); }), node,
                                                      new osg::Group};

    for (const osg::ref_ptr<osg::Node>& rival : {rivals[0], rivals[1], rivals[2], osg::ref_ptr<osg::Node>(copying)}) {
        stage.read(*output); // Binds it.
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        stage.draw(*rival, 1);
        require(stage.read(*output) == inverted, "a rival does not invert the texture");
    }

    const std::vector<Timing> times = stage.race(rivals, 200);
    const Timing& best = times[0].median < times[1].median ? times[0] : times[1];
    std::printf("Inverting an RGBA8 texture, %dx%d: time of a frame\n", width, height);
    report("hand-written, one pixel a thread", times[0], best);
    report("hand-written, 16 bytes a thread", times[1], best);
    report("KernelNode, Input and Output", times[2], best);
    report("KernelNode on cuda-copy", stage.race({copying}, 5)[0], best);
    report("GL alone, no processing", times[3], best);
}

} // namespace

void benchInterop()
{
    benchSize(1920, 1080);
    benchSize(3840, 2160);
}
