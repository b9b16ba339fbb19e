// Kernels without barriers on the cpu backend, against plain C++ loops on the same threads.
#include "Bench.h"

#include <osgCuda/Counters>
#include <osgCuda/PassContext>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#ifdef __x86_64__
#define AS_THE_BACKEND __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define AS_THE_BACKEND
#endif

namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr float gain = 1.5F;

constexpr const char* kernels = R"(
#include <osgCuda/Kernel.cuh>
__global__ void brighten(osgCuda::Input in, osgCuda::Output out, float gain)
{
    const int2 p = osgCuda::pixel();
    out.write(p, in.read(p) * gain);
}
__global__ void edges(const uchar* in, uchar* out, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const uchar *below = in + max(y - 1, 0) * width, *row = in + y * width, *above = in + min(y + 1, height - 1) * width;
    const int left = max(x - 1, 0), right = min(x + 1, width - 1);
    const int dx = below[right] + 2 * row[right] + above[right] - below[left] - 2 * row[left] - above[left];
    const int dy = above[left] + 2 * above[x] + above[right] - below[left] - 2 * below[x] - below[right];
    out[y * width + x] = min(abs(dx) + abs(dy), 255);
}
__global__ void toneMap(const float* in, float* out, int width, float gain)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float v = in[y * width + x] * gain;
    out[y * width + x] = sqrtf(v / (1 + v));
})";

// The same arithmetic, a row at a time.

AS_THE_BACKEND void brighten(const void* from, void* to, int y)
{
    const auto* __restrict in = static_cast<const unsigned char*>(from) + std::ptrdiff_t{4} * width * y;
    auto* __restrict out = static_cast<unsigned char*>(to) + std::ptrdiff_t{4} * width * y;
    for (int i = 0; i < 4 * width; ++i) {
        // Adding 2^23 rounds once, as the backend does, and leaves the byte in the lowest bits.
        const float biased = std::fma(std::clamp(static_cast<float>(in[i]) / 255 * gain, 0.0F, 1.0F), 255.0F, 0x1p23F);
        unsigned bits = 0;
        std::memcpy(&bits, &biased, sizeof bits);
        out[i] = static_cast<unsigned char>(bits);
    }
}

AS_THE_BACKEND void edges(const void* from, void* to, int y)
{
    const auto rowAt = [&](int j) {
        return static_cast<const unsigned char*>(from) + std::ptrdiff_t{width} * std::clamp(j, 0, height - 1);
    };
    const unsigned char* __restrict below = rowAt(y - 1);
    const unsigned char* __restrict row = rowAt(y);
    const unsigned char* __restrict above = rowAt(y + 1);
    auto* __restrict out = static_cast<unsigned char*>(to) + std::ptrdiff_t{width} * y;
    for (int x = 0; x < width; ++x) {
        const int left = std::max(x - 1, 0);
        const int right = std::min(x + 1, width - 1);
        const int dx = below[right] + 2 * row[right] + above[right] - below[left] - 2 * row[left] - above[left];
        const int dy = above[left] + 2 * above[x] + above[right] - below[left] - 2 * below[x] - below[right];
        out[x] = static_cast<unsigned char>(std::min(std::abs(dx) + std::abs(dy), 255));
    }
}

AS_THE_BACKEND void toneMap(const void* from, void* to, int y)
{
    const auto* __restrict in = static_cast<const float*>(from) + std::ptrdiff_t{width} * y;
    auto* __restrict out = static_cast<float*>(to) + std::ptrdiff_t{width} * y;
    for (int x = 0; x < width; ++x) {
        const float v = in[x] * gain;
        out[x] = std::sqrt(v / (1 + v));
    }
}

struct Work
{
    const char* title;
    const char* kernel;
    std::vector<std::string> args;
    const char* format;
    osg::ref_ptr<osg::Image> input;
    void (*row)(const void*, void*, int);
};

bool agree(const osg::Image& a, const osg::Image& b)
{
    if (a.getDataType() != GL_FLOAT)
        return std::memcmp(a.data(), b.data(), a.getTotalSizeInBytes()) == 0;
    const auto* first = reinterpret_cast<const float*>(a.data());
    return std::equal(first, first + std::ptrdiff_t{width} * height, reinterpret_cast<const float*>(b.data()),
                      [](float x, float y) { return std::abs(x - y) <= 2e-7F; }); // Where a multiply-add is fused.
}

void benchWork(const Work& work)
{
    // Callback passes on either side time the kernel alone, and the loop runs in the same way just before it.
    using Clock = std::chrono::steady_clock;
    const osg::ref_ptr<osg::Image> expected = new osg::Image(*work.input, osg::CopyOp::DEEP_COPY_ALL);
    Clock::time_point start;
    std::vector<double> loopTimes;
    std::vector<double> kernelTimes;
    const auto lap = [&](std::vector<double>& times) {
        times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
        start = Clock::now();
    };
    const auto runLoop = [&] {
#pragma omp parallel for
        for (int y = 0; y < height; ++y)
            work.row(work.input->data(), expected->data(), y);
    };

    osgCuda::Pipeline pipeline;
    pipeline.images["in"].data = work.input;
    pipeline.images["out"] = {work.format, width, height, 1, true, {}, nullptr, {}};
    pipeline.parameters["gain"].value = gain;
    pipeline.passes = {osgCuda::callback([&](osgCuda::PassContext&) {
                           runLoop(); // Wakes the threads.
                           start = Clock::now();
                           runLoop();
                           lap(loopTimes);
                       }).runsOnCpu(),
                       osgCuda::kernelCode(kernels, work.kernel).args(work.args).output("out"),
                       osgCuda::callback([&](osgCuda::PassContext&) { lap(kernelTimes); }).runsOnCpu()};
    const osg::ref_ptr<osgCuda::KernelNode> node = new osgCuda::KernelNode;
    node->setBackend(osgCuda::Backend::Cpu);
    node->setPipeline(pipeline);

    bool right = false;
    node->setResultCallback(
        {"out"}, [&](const osgCuda::Results& results) { right = agree(*results.images.at("out"), *expected); });
    Stage().draw(*node, 1);
    node->flushResults();
    node->setResultCallback({}, nullptr);
    require(right, std::string(work.kernel) + " differs from its loop");

    // A new viewer loads everything anew.
    const std::uint64_t compilations = osgCuda::getCounters().compilations;
    Stage stage;
    stage.draw(*node, 3);
    loopTimes.clear();
    kernelTimes.clear();
    stage.draw(*node, 41);
    heading(work.title + (", " + sizeName(width, height)) + " on cpu: kernel time");
    report("plain C++ loop", summarize(loopTimes), summarize(loopTimes));
    report("KernelNode", summarize(kernelTimes), summarize(loopTimes));
    std::printf("  compilations at a warm start: %d\n",
                static_cast<int>(osgCuda::getCounters().compilations - compilations));
}

} // namespace

void benchCpu()
{
    const std::vector<unsigned char> bytes = randomBytes(std::size_t{4} * width * height);
    const std::vector<float> floats(bytes.begin(), bytes.end());
    benchWork({"Gain on RGBA8 through Input and Output",
               "brighten",
               {"in", "out", "gain"},
               "rgba8",
               makeImage(width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data()),
               brighten});
    benchWork({"Sobel on R8 through pointers",
               "edges",
               {"in", "out", "out.width", "out.height"},
               "r8",
               makeImage(width, height, GL_RED, GL_UNSIGNED_BYTE, bytes.data()),
               edges});
    benchWork({"Tone curve on R32F through pointers",
               "toneMap",
               {"in", "out", "out.width", "gain"},
               "r32f",
               makeImage(width, height, GL_RED, GL_FLOAT, floats.data()),
               toneMap});
}
