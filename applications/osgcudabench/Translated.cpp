// Ordinary CUDA kernels on gl against cuda and with checks against without, and the time that their translation takes.
#include "Bench.h"

#include "ptx/Parser.h"
#include "ptx/Translate.h"

#include <nvrtc.h>

#include <chrono>
#include <cmath>

namespace {

// Each takes blocks of 32x8, and a buffer of two words for each pixel.
constexpr const char* ordinaryKernels = R"(
using Texture = cudaTextureObject_t;
using Surface = cudaSurfaceObject_t;
#define PARAMETERS Texture in, Surface out, unsigned* words, int width, int height
__device__ int2 place() { return make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y); }
__device__ float4 read(Texture in, int x, int y) { return tex2D<float4>(in, x + 0.5f, y + 0.5f); }
__device__ unsigned level(float value) { return unsigned(__saturatef(value) * 255 + 0.5f); }
__device__ void write(Surface out, int2 p, float red, float green, float blue)
{
    surf2Dwrite(level(red) | level(green) << 8 | level(blue) << 16 | 0xff000000, out, 4 * p.x, p.y);
}

extern "C" __global__ void invert(PARAMETERS)
{
    const int2 p = place();
    if (p.x >= width || p.y >= height) return;
    const float4 colour = read(in, p.x, p.y);
    write(out, p, 1 - colour.x, 1 - colour.y, 1 - colour.z);
}

extern "C" __global__ void blur(PARAMETERS)
{
    constexpr int radius = 7, rows = 8 + 2 * radius, columns = 32 + 2 * radius;
    __shared__ float apron[rows][columns], across[rows][32];
    for (int row = threadIdx.y; row < rows; row += 8)
        for (int column = threadIdx.x; column < columns; column += 32)
            apron[row][column] = read(in, blockIdx.x * 32 + column - radius, blockIdx.y * 8 + row - radius).x;
    __syncthreads();
    for (int row = threadIdx.y; row < rows; row += 8) {
        float sum = 0;
        for (int tap = 0; tap <= 2 * radius; ++tap)
            sum += (8 - abs(tap - radius)) * apron[row][threadIdx.x + tap];
        across[row][threadIdx.x] = sum;
    }
    __syncthreads();
    float sum = 0;
    for (int tap = 0; tap <= 2 * radius; ++tap)
        sum += (8 - abs(tap - radius)) * across[threadIdx.y + tap][threadIdx.x];
    if (const int2 p = place(); p.x < width && p.y < height)
        write(out, p, sum / 4096, sum / 4096, sum / 4096);
}

extern "C" __global__ void bilateral(PARAMETERS)
{
    const int2 p = place();
    if (p.x >= width || p.y >= height) return;
#ifndef RADIUS
#define RADIUS (height < 0 ? 4 : 3) // Unknown to the compiler.
#endif
    const float4 centre = read(in, p.x, p.y);
    float red = 0, green = 0, blue = 0, total = 0;
    UNROLL for (int dy = -RADIUS; dy <= RADIUS; ++dy)
        UNROLL for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
            const float4 near = read(in, p.x + dx, p.y + dy);
            const float r = near.x - centre.x, g = near.y - centre.y;
            const float weight = __expf(-0.1f * (dx * dx + dy * dy) - 4 * (r * r + g * g));
            red += weight * near.x, green += weight * near.y, blue += weight * near.z, total += weight;
        }
    write(out, p, red / total, green / total, blue / total);
}

extern "C" __global__ void median(PARAMETERS)
{
    const int2 p = place();
    if (p.x >= width || p.y >= height) return;
    float sorted[9];
    int count = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
            const float value = read(in, p.x + dx, p.y + dy).x;
            int slot = count++;
            for (; slot > 0 && sorted[slot - 1] > value; --slot)
                sorted[slot] = sorted[slot - 1];
            sorted[slot] = value;
        }
    write(out, p, sorted[4], sorted[4], sorted[4]);
}

extern "C" __global__ void mandelbrot(PARAMETERS)
{
    const int2 p = place();
    if (p.x >= width || p.y >= height) return;
    const float2 c = make_float2(p.x / 1024.0f - 1.5f, p.y / 1024.0f - 0.5f);
    float2 z = make_float2(0, 0);
    int steps = 0;
    for (; steps < 64; ++steps) {
        z = make_float2(fmaf(z.x, z.x, fmaf(-z.y, z.y, c.x)), fmaf(2 * z.x, z.y, c.y));
        if (fmaf(z.x, z.x, z.y * z.y) > 4) break;
    }
    write(out, p, steps / 64.0f, 0, 0);
}

extern "C" __global__ void histogram(PARAMETERS)
{
    __shared__ unsigned counts[256];
    const int bin = 32 * threadIdx.y + threadIdx.x;
    counts[bin] = 0;
    __syncthreads();
    if (const int2 p = place(); p.x < width && p.y < height)
        atomicAdd(counts + level(read(in, p.x, p.y).x), 1);
    __syncthreads();
    if (counts[bin] != 0)
        atomicAdd(words + blockIdx.y % 64 * 256 + bin, counts[bin]);
}

extern "C" __global__ void pointers(PARAMETERS)
{
    const int2 p = place();
    if (p.x >= width || p.y >= height) return;
    unsigned sum = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx)
            sum += (words + width * height)[min(max(p.y + dy, 0), height - 1) * width + min(max(p.x + dx, 0), width - 1)] / 16;
    words[p.y * width + p.x] = sum;
}

extern "C" __global__ void bytes(PARAMETERS)
{
    if (const int2 p = place(); p.x < width && p.y < height)
        reinterpret_cast<unsigned char*>(words)[p.y * width + p.x] = level(read(in, p.x, p.y).y);
})";

/// By the device's own clock, with batches that alternate.
std::array<Timing, 2> raceKernels(Stage& stage, const std::array<osg::ref_ptr<osgCuda::KernelNode>, 2>& nodes)
{
    std::array<std::vector<double>, 2> times;
    for (int batch = 0; batch < batches; ++batch)
        for (std::size_t i = 0; i < 2; ++i) {
            nodes.at(i)->setTimingEnabled(true);
            stage.draw(*nodes.at(i), 12);
            times.at(i).push_back(nodes.at(i)->getTimings().passes.at(0).microseconds);
        }
    return {summarize(times[0]), summarize(times[1])};
}

struct Rival
{
    std::string name;
    osgCuda::Backend backend;
    bool checked;
};

/// The first rival over the second.
void benchKernelsAt(int width, int height, const std::array<Rival, 2>& rivals, double mostMean, double mostOfOne)
{
    Stage stage;
    const auto in = stage.randomTexture(width, height);
    const unsigned count = 2 * static_cast<unsigned>(width * height);
    osgCuda::Pipeline pipeline;
    pipeline.buffers["words"].data =
        new osg::UIntArray(count, reinterpret_cast<unsigned*>(randomBytes(std::size_t{4} * count).data()));
    pipeline.buffers["words"].persistent = true;
    heading("Eight ordinary kernels, " + sizeName(width, height) + ": kernel time");
    double product = 1;
    double worst = 0;
    for (const std::string name :
         {"invert", "blur", "bilateral", "median", "mandelbrot", "histogram", "pointers", "bytes"}) {
        pipeline.passes = {osgCuda::kernelCode(ordinaryKernels, name)
                               .define("UNROLL", "")
                               .args({"in", "out", "words", "in.width", "in.height"})
                               .output({"out", "words"})
                               .texture("in", {true})
                               .block(32, 8)};
        std::array<osg::ref_ptr<osgCuda::KernelNode>, 2> nodes;
        std::array<std::vector<unsigned>, 2> words;
        std::array<std::vector<unsigned char>, 2> pixels;
        for (std::size_t i = 0; i < 2; ++i) {
            const auto out =
                stage.makeTexture(width, height, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, stage.read(*in).data());
            nodes.at(i) = makeNode(in, out, {});
            nodes.at(i)->setPipeline(pipeline);
            nodes.at(i)->setBackend(rivals.at(i).backend);
            nodes.at(i)->setChecked(rivals.at(i).checked);
            words.at(i) = stage.fetch<unsigned>(*nodes.at(i), "words");
            pixels.at(i) = stage.read(*out);
        }
        require((words[0] == words[1] && std::equal(pixels[0].begin(), pixels[0].end(), pixels[1].begin(),
                                                    [](int a, int b) { return std::abs(a - b) <= 1; })),
                "the rivals differ on " + name);
        const auto [first, second] = raceKernels(stage, nodes);
        report(name + " " + rivals[1].name, second, second);
        report(name + " " + rivals[0].name, first, second);
        product *= first.median / second.median;
        worst = std::max(worst, first.median / second.median);
    }
    target("the geometric mean of the ratios", std::pow(product, 1.0 / 8), Bound::AtMost, mostMean);
    if (std::isfinite(mostOfOne))
        target("the greatest", worst, Bound::AtMost, mostOfOne);
}

/// With the bilateral filter unrolled.
std::string ptxForRadius(int radius)
{
    const std::string macro = "-DRADIUS=" + std::to_string(radius);
    const std::array options{"-arch=compute_80", "-lineinfo", "-DUNROLL=_Pragma(\"unroll\")", macro.c_str()};
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, ordinaryKernels, "kernels.cu", 0, nullptr, nullptr);
    require(nvrtcCompileProgram(program, options.size(), options.data()) == NVRTC_SUCCESS,
            "the kernels do not compile");
    std::size_t size = 0;
    nvrtcGetPTXSize(program, &size);
    std::string text(size, '\0');
    nvrtcGetPTX(program, text.data());
    nvrtcDestroyProgram(&program);
    // The others would hide how the time grows.
    const std::size_t start = text.find(".visible .entry bilateral");
    return text.substr(start, text.find(".visible .entry", start + 1) - start);
}

} // namespace

void benchKernels()
{

    const std::array rivals{Rival{"on gl", osgCuda::Backend::Gl, false},
                            Rival{"on cuda", osgCuda::Backend::Cuda, false}};
    benchKernelsAt(1920, 1080, rivals, 1.25, 1.8);
    benchKernelsAt(3840, 2160, rivals, 1.25, 1.8);
}

void benchChecks()
{
    benchKernelsAt(
        1920, 1080,
        {Rival{"on cuda, checked", osgCuda::Backend::Cuda, true}, Rival{"on cuda", osgCuda::Backend::Cuda, false}}, 1.3,
        INFINITY);
}

void benchCpuChecks()
{
    benchKernelsAt(
        128, 64, {Rival{"on cpu, checked", osgCuda::Backend::Cpu, true}, Rival{"on cpu", osgCuda::Backend::Cpu, false}},
        3, INFINITY);
}

void benchTranslation()
{
    namespace ptx = osgCuda::detail::ptx;
    ptx::Specialization fixed{
        {32, 8, 1}, 0, {{ptx::Resource::Texture, "in", {}, true}, {ptx::Resource::Surface, "out"}}};
    for (unsigned byte = 0; byte < 16; ++byte)
        fixed.arguments.emplace_back(
            static_cast<std::uint8_t>(ptx::baseOf(ptx::FirstResource + byte / 8) >> (byte % 8 * 8)));
    fixed.arguments.resize(32);

    heading("From PTX to GLSL: time for an unrolled bilateral filter");
    std::vector<Timing> times;
    std::vector<double> lengths;
    for (const int radius : {2, 8}) {
        const std::string text = ptxForRadius(radius);
        std::vector<double> samples;
        std::size_t length = 0;
        for (int batch = 0; batch < batches; ++batch) {
            const auto start = std::chrono::steady_clock::now();
            const ptx::Module module = ptx::parse(text, "kernels.ptx");
            length = module.functions.at("bilateral").code.size();
            require(!ptx::translate(module, module.functions.at("bilateral"), fixed, {}).textures.empty(),
                    "the shader reads nothing");
            samples.push_back(
                std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
        }
        times.push_back(summarize(samples));
        lengths.push_back(static_cast<double>(length));
        report(std::to_string(length) + " instructions", times.back(), times.front());
    }
    target("the milliseconds of the shorter", times[0].median / 1000, Bound::AtMost, 20);
    target("the growth of the time over that of the length",
           times[1].median / times[0].median * lengths[0] / lengths[1], Bound::AtMost, 1.25);
}
