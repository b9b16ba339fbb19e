// A frame that brings the depth or stencil of a D24S8 target to a kernel: a KernelNode against glReadPixels into a PBO.
#include "Bench.h"
#include "HandWritten.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace {

// Each rival's kernel copies what it sees into a buffer of floats.
constexpr const char* planeKernel = R"(
#include <osgCuda/Kernel.cuh>
__global__ void gather(osgCuda::Input in, float* seen)
{
    const int2 p = osgCuda::pixel();
    if (p.x < in.width && p.y < in.height)
        seen[p.y * in.width + p.x] = in.read(p).x;
})";

constexpr const char* baselineKernels = R"(
template <class T> __device__ void gather(const T* in, float* seen, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        seen[y * width + x] = in[y * width + x];
}
extern "C" __global__ void depth(const float* in, float* seen, int w, int h) { gather(in, seen, w, h); }
extern "C" __global__ void stencil(const unsigned char* in, float* seen, int w, int h) { gather(in, seen, w, h); }
)";

class Baseline
{
public:
    Baseline(osg::State& state, const osg::Texture2D& target, bool stencil)
        : _kernel(_cuda.kernel(stencil ? "stencil" : "depth")), _stencil(stencil), _width(target.getTextureWidth()),
          _height(target.getTextureHeight())
    {
        glGenFramebuffers(1, &_framebuffer);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, _framebuffer);
        glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D,
                               target.getTextureObject(state.getContextID())->id(), 0);
        glReadBuffer(GL_NONE);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        glGenBuffers(1, &_buffer);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, _buffer);
        glBufferData(GL_PIXEL_PACK_BUFFER, static_cast<GLsizeiptr>(count() * (stencil ? 1 : sizeof(float))), nullptr,
                     GL_STREAM_COPY);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);

        check(cuda().cuGraphicsGLRegisterBuffer(&_resource, _buffer, CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY),
              "register the PBO");
        _cuda.atEnd([resource = _resource] { cuda().cuGraphicsUnregisterResource(resource); });
        check(cuda().cuMemAlloc(&_seen, count() * sizeof(float)), "allocate");
        _cuda.atEnd([seen = _seen] { cuda().cuMemFree(seen); });
    }

    void run()
    {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, _framebuffer);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, _buffer);
        glReadPixels(0, 0, _width, _height, _stencil ? GL_STENCIL_INDEX : GL_DEPTH_COMPONENT,
                     _stencil ? GL_UNSIGNED_BYTE : GL_FLOAT, nullptr);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);

        CUdeviceptr pixels = 0;
        std::size_t bytes = 0;
        check(cuda().cuGraphicsMapResources(1, &_resource, _cuda.stream()), "map");
        check(cuda().cuGraphicsResourceGetMappedPointer(&pixels, &bytes, _resource), "reach the PBO");
        std::array<void*, 4> arguments{&pixels, &_seen, &_width, &_height};
        _cuda.launch(_kernel, _width, _height, arguments.data());
        if (!std::exchange(_proven, true)) // A fault must show before the unmap.
            check(cuda().cuStreamSynchronize(_cuda.stream()), "run the baseline");
        check(cuda().cuGraphicsUnmapResources(1, &_resource, _cuda.stream()), "unmap");
    }

    std::vector<float> seen() const
    {
        std::vector<float> values(count());
        check(cuda().cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(values.data()), _seen, count() * sizeof(float),
                                   _cuda.stream()),
              "read back");
        check(cuda().cuStreamSynchronize(_cuda.stream()), "read back");
        return values;
    }

private:
    std::size_t count() const { return static_cast<std::size_t>(_width) * _height; }

    HandWritten _cuda{baselineKernels};
    CUfunction _kernel;
    bool _stencil;
    int _width;
    int _height;
    GLuint _framebuffer = 0;
    GLuint _buffer = 0;
    CUgraphicsResource _resource = nullptr;
    CUdeviceptr _seen = 0;
    bool _proven = false;
};

void benchPlane(int width, int height, bool stencil)
{
    Stage stage;
    const std::size_t count = static_cast<std::size_t>(width) * height;
    std::vector<std::uint32_t> packed(count);
    std::memcpy(packed.data(), randomBytes(4 * count).data(), 4 * count);
    const auto target =
        stage.makeTexture(width, height, GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, packed.data());
    const auto isRight = [&](const std::vector<float>& seen) {
        constexpr double steps = 0xffffff;
        return std::equal(seen.begin(), seen.end(), packed.begin(), packed.end(),
                          [&](double value, std::uint32_t bits) {
                              return stencil ? value == (bits & 0xffU) : std::abs(value * steps - (bits >> 8U)) <= 1;
                          });
    };

    osgCuda::Pipeline pipeline;
    pipeline.buffers["seen"].type = "float";
    pipeline.buffers["seen"].count = count;
    pipeline.buffers["seen"].persistent = true; // As the baseline's, it is not cleared.
    pipeline.passes = {osgCuda::kernelCode(planeKernel, "gather").args({"in", "seen"}).output("seen")};
    const auto nodeOn = [&](osgCuda::Backend backend) {
        osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
        node->setBackend(backend);
        node->setPipeline(pipeline);
        if (stencil)
            node->setStencilTexture("in", target);
        else
            node->setTexture("in", target);
        require(isRight(stage.fetch<float>(*node, "seen")), "the node's kernel sees wrong values");
        return node;
    };
    const osg::ref_ptr<osg::Node> inGl = nodeOn(osgCuda::Backend::Gl);
    const osg::ref_ptr<osg::Node> node = nodeOn(osgCuda::Backend::Cuda);

    Baseline baseline(stage.state(), *target, stencil);
    const osg::ref_ptr<osg::Node> camera = makeCallbackCamera([&] { baseline.run(); });
    stage.draw(*camera, 1);
    require(isRight(baseline.seen()), "the baseline's kernel sees wrong values");

    const std::vector<Timing> times = stage.race({node, camera, inGl}, 30);
    heading((stencil ? "Stencil" : "Depth") + (" of a D24S8 texture to a kernel, " + sizeName(width, height)) +
            ": time of a frame");
    report("KernelNode", times[0], times[0]);
    report("KernelNode on gl", times[2], times[0]);
    report("glReadPixels into a registered PBO", times[1], times[0]);
    ::target("glReadPixels over KernelNode", times[1].median / times[0].median, Bound::AtLeast, width < 3840 ? 10 : 30);
    ::target("glReadPixels over gl", times[1].median / times[2].median, Bound::AtLeast, 50);
}

} // namespace

void benchDepthStencil()
{
    for (const bool stencil : {true, false}) {
        benchPlane(1920, 1080, stencil);
        benchPlane(3840, 2160, stencil);
    }
}
