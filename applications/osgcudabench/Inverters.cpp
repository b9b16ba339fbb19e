#include "Inverters.h"

namespace {

constexpr const char* kernels = R"(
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
}
extern "C" __global__ void linear(const uint4* in, uint4* out, int count)
{
    const int i = blockIdx.x * 256 + threadIdx.y * 32 + threadIdx.x;
    if (i < count) {
        const uint4 v = in[i];
        out[i] = make_uint4(~v.x, ~v.y, ~v.z, ~v.w);
    }
})";

constexpr const char* shader = R"(#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8, binding = 0) readonly uniform image2D source;
layout(rgba8, binding = 1) writeonly uniform image2D result;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(result, p, 1.0 - imageLoad(source, p));
})";

std::size_t bytesOf(const osg::Texture2D& texture)
{
    return std::size_t{4} * texture.getTextureWidth() * texture.getTextureHeight();
}

} // namespace

Inverters::Inverters(Stage& stage) : _contextID(stage.state().getContextID()), _cuda(kernels) {}

GLuint Inverters::nameOf(const osg::Texture2D& texture) const
{
    return texture.getTextureObject(_contextID)->id();
}

Work Inverters::mapping(std::array<CUgraphicsResource, 2> resources, Work work)
{
    for (CUgraphicsResource resource : resources)
        _cuda.atEnd([resource] { cuda().cuGraphicsUnregisterResource(resource); });
    return [stream = _cuda.stream(), resources, work = std::move(work), proven = false]() mutable {
        check(cuda().cuGraphicsMapResources(2, resources.data(), stream), "map");
        work();
        if (!std::exchange(proven, true))
            check(cuda().cuStreamSynchronize(stream), "run the baseline");
        check(cuda().cuGraphicsUnmapResources(2, resources.data(), stream), "unmap");
    };
}

Work Inverters::interop(osg::Texture2D& in, osg::Texture2D& out, bool wide)
{
    std::array<CUgraphicsResource, 2> resources{};
    for (std::size_t i = 0; i < 2; ++i)
        check(cuda().cuGraphicsGLRegisterImage(&resources.at(i), nameOf(i == 0 ? in : out), GL_TEXTURE_2D,
                                               CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST),
              "register a texture");
    const auto objectFor = [this](CUgraphicsResource resource, bool surface) {
        CUDA_RESOURCE_DESC array{};
        CUDA_TEXTURE_DESC sampling{};
        sampling.flags = CU_TRSF_READ_AS_INTEGER;
        unsigned long long object = 0;
        check(cuda().cuGraphicsSubResourceGetMappedArray(&array.res.array.hArray, resource, 0, 0), "reach a texture");
        check(surface ? cuda().cuSurfObjectCreate(&object, &array)
                      : cuda().cuTexObjectCreate(&object, &array, &sampling, nullptr),
              "create an object");
        _cuda.atEnd([=] { (surface ? cuda().cuSurfObjectDestroy : cuda().cuTexObjectDestroy)(object); });
        return object;
    };
    return mapping(resources, [=, kernel = _cuda.kernel(wide ? "fourPixels" : "onePixel"), width = in.getTextureWidth(),
                               height = in.getTextureHeight(), from = 0ULL, to = 0ULL]() mutable {
        if (from == 0) {
            from = objectFor(resources[0], wide);
            to = objectFor(resources[1], true);
        }
        std::array<void*, 4> arguments{&from, &to, &width, &height};
        _cuda.launch(kernel, wide ? width / 4 : width, height, arguments.data());
    });
}

void Inverters::invertMemory(CUdeviceptr in, CUdeviceptr out, std::size_t bytes) const
{
    auto count = static_cast<int>(bytes / 16);
    std::array<void*, 3> arguments{&in, &out, &count};
    _cuda.launch(_linear, (count + 7) / 8, 8, arguments.data());
}

Work Inverters::pixelBuffers(osg::Texture2D& in, osg::Texture2D& out)
{
    const std::size_t bytes = bytesOf(in);
    std::array<GLuint, 2> buffers{};
    std::array<CUgraphicsResource, 2> resources{};
    glCreateBuffers(2, buffers.data());
    for (std::size_t i = 0; i < 2; ++i) {
        glNamedBufferData(buffers.at(i), static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_COPY);
        check(cuda().cuGraphicsGLRegisterBuffer(&resources.at(i), buffers.at(i),
                                                i == 0 ? CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY
                                                       : CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD),
              "register a PBO");
    }
    const Work invert = mapping(resources, [this, resources, bytes] {
        std::array<CUdeviceptr, 2> pointers{};
        for (std::size_t i = 0, size = 0; i < 2; ++i)
            check(cuda().cuGraphicsResourceGetMappedPointer(&pointers.at(i), &size, resources.at(i)), "reach a PBO");
        invertMemory(pointers[0], pointers[1], bytes);
    });
    return [=, &in, &out] {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[0]);
        glGetTextureImage(nameOf(in), 0, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(bytes), nullptr);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        invert();
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[1]);
        glTextureSubImage2D(nameOf(out), 0, 0, 0, in.getTextureWidth(), in.getTextureHeight(), GL_RGBA,
                            GL_UNSIGNED_BYTE, nullptr);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    };
}

Work Inverters::hostMemory(osg::Texture2D& in, osg::Texture2D& out)
{
    const std::size_t bytes = bytesOf(in);
    void* host = nullptr;
    CUdeviceptr device = 0;
    check(cuda().cuMemAllocHost(&host, bytes), "pin memory");
    _cuda.atEnd([host] { cuda().cuMemFreeHost(host); });
    check(cuda().cuMemAlloc(&device, bytes), "allocate");
    _cuda.atEnd([device] { cuda().cuMemFree(device); });
    return [=, &in, &out] {
        const auto pinned = reinterpret_cast<CUdeviceptr>(host);
        glGetTextureImage(nameOf(in), 0, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(bytes), host);
        check(cuda().cuMemcpyAsync(device, pinned, bytes, _cuda.stream()), "copy");
        invertMemory(device, device, bytes);
        check(cuda().cuMemcpyAsync(pinned, device, bytes, _cuda.stream()), "copy");
        check(cuda().cuStreamSynchronize(_cuda.stream()), "run the baseline");
        glTextureSubImage2D(nameOf(out), 0, 0, 0, in.getTextureWidth(), in.getTextureHeight(), GL_RGBA,
                            GL_UNSIGNED_BYTE, host);
    };
}

Work Inverters::computeShader(osg::Texture2D& in, osg::Texture2D& out)
{
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &shader);
    return [=, &in, &out] {
        glUseProgram(program);
        glBindImageTexture(0, nameOf(in), 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
        glBindImageTexture(1, nameOf(out), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
        glDispatchCompute(static_cast<GLuint>(in.getTextureWidth() + 15) / 16,
                          static_cast<GLuint>(in.getTextureHeight() + 15) / 16, 1);
        glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
        glUseProgram(0);
    };
}
