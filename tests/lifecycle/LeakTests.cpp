// Long runs and many lifetimes. OSGCUDA_SOAK=1 makes them longer, and adds the device's own count of its memory, which
// only means something while no other program uses the GPU.
#include "support/Probe.h"

#include <osgCuda/Counters>

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#ifdef HAS_CUDART
#include <cuda_runtime_api.h>
#endif

extern "C" [[gnu::weak]] long bytesFromNew(); // Of counted_new.cpp.

namespace {

constexpr long kilobyte = 1024;

bool soaks()
{
    return std::getenv("OSGCUDA_SOAK") != nullptr;
}

/// This also keeps the primary context alive, whose end would hide what a viewer leaves in it.
long usedOnDevice()
{
#ifdef HAS_CUDART
    if (std::size_t free = 0, total = 0; testsCuda() || soaks()) {
        REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
        return static_cast<long>(total - free);
    }
#endif
    return 0;
}

struct Usage
{
    Usage()
    {
        malloc_trim(0); // Free pages that the threads' arenas keep would count as resident.
        heap = static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd);
        std::ifstream("/proc/self/statm") >> resident >> resident;
        resident *= sysconf(_SC_PAGESIZE);
    }

    static long entriesOf(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

    static long linesOf(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

    long device = usedOnDevice(); // First, since starting CUDA takes files and a thread.
    osgCuda::Counters counters = osgCuda::getCounters();
    long files = entriesOf("/proc/self/fd");
    long threads = entriesOf("/proc/self/task");
    long mappings = linesOf(contentOf("/proc/self/maps")); // Stacks and loaded kernels, which malloc never sees.
    long fromNew = bytesFromNew != nullptr ? bytesFromNew() : 0;
    long heap = 0;
    long resident = 0;
};

/// Without `withDriver`, the bound is on what the library and OSG hold.
void checkFlat(const char* what, const Usage& before, long heapAllowed, bool withDriver = true)
{
    const Usage after;
    std::cout << what << ": heap " << after.heap - before.heap << " B, from new " << after.fromNew - before.fromNew
              << " B, resident " << after.resident - before.resident << " B, device " << after.device - before.device
              << " B, files " << after.files - before.files << ", mappings " << after.mappings - before.mappings
              << ", threads " << after.threads - before.threads << '\n';
    CHECK(after.counters.liveRegistrations == before.counters.liveRegistrations);
    CHECK(after.counters.liveObjects == before.counters.liveObjects);
    CHECK(after.counters.liveBytes == before.counters.liveBytes);
    CHECK(after.files <= before.files);
    CHECK(after.threads <= before.threads);
    CHECK(after.fromNew - before.fromNew <= heapAllowed);
    CHECK((withDriver ? after.heap - before.heap <= heapAllowed : before.fromNew > 0));
    CHECK(after.mappings - before.mappings < 100); // Half of one for each viewer.
    if (!soaks()) // A sanitizer's own memory would grow, and so may what other programs hold on the GPU.
        return;
    CHECK((!withDriver || after.resident - before.resident < 4096 * kilobyte));
    INFO("The soak needs a GPU, and a build with the CUDA runtime");
    REQUIRE(before.device > 0);
    CHECK(after.device <= before.device);
}

/// Direct and staged textures, scratch memory, a buffer and results.
Node busyGraph()
{
    const Texture in = new osg::Texture2D;
    const Texture out = sized(16, 16, GL_RGB10_A2);
    Node outer = postProcessing("scene * gain + depth.x * 0");
    outer->setParameter("gain", 1);
    outer->addPass(osgCuda::filter("statistics").input("result").output("figures"));
    outer->setResultCallback({"figures"}, [](const osgCuda::Results&) {});
    outer->addChild(clearing(in, 16, 16, {1, 0, 0, 1}));
    outer->addChild(pixelNode(in, out, "1 - make_float3(in)"));
    outer->addChild(showing(out));
    return outer;
}

} // namespace

TEST_CASE("Memory and handles are flat over many frames")
{
    const Variable wait("OSGCUDA_WAIT", "0");
    const Node node = busyGraph();
    Rig rig;
    rig.add({node});
    const auto run = [&](int frames) {
        for (int i = frames; i-- > 0;) {
            node->setParameter("gain", 1 + i % 2);
            rig.frames();
            // So that the results that are under way, and their pool, have a bound.
            if (i % 4 == 0 || backendUnderTest() == osgCuda::Backend::Gl)
                node->flushResults();
        }
        CHECK(rig.pixel(1, 1) == Rgba{0, 255, 255, 255});
    };
    if (soaks()) { // A long run reaches that bound at some time. Frames with no update traversal reach it now.
        run(1);
        for (int i = 0; i < 4; ++i) {
            rig.viewer.advance();
            rig.viewer.renderingTraversals();
        }
        node->flushResults();
    }
    run(1000);
    const Usage before;
    REQUIRE(before.counters.liveBytes > 0);
    REQUIRE(before.counters.liveObjects > 0);
    const int frames = soaks() ? 100000 : 10000;
    run(frames);
    CHECK(osgCuda::getCounters().handovers == before.counters.handovers + 2 * static_cast<std::uint64_t>(frames));
    // The smallest block that malloc gives, lost in every frame, would be 32 bytes a frame.
    checkFlat("frames", before, 8L * frames);
}

TEST_CASE("Memory and handles are flat with cameras, volumes, lists, loops and draws")
{
    const Variable wait("OSGCUDA_WAIT", "0");
    const Folder folder;
    const Node node = new osgCuda::PostProcessNode;
    node->loadPipeline(folder.write("a.osgcuda", R"(display = 'scene'
[cameras.all]
kind = 'cube'
size = [4, 4]
eye = [0.5, 0.5, 1]
outputs = { distance = 'around' }
[images]
volume = { format = 'r32f', size = [2, 2, 2], persistent = true }
[buffers]
hits = { type = 'uint', count = 1 }
cloud = { type = 'float4', count = 96, length = 'hits' }
[[pass]]
filter = 'points'
input = 'around'
output = 'cloud'
[[pass]]
code = '__global__ void count(float* volume) { volume[threadIdx.x] += 1; }'
kernel = 'count'
args = ['volume']
output = 'volume'
grid = [1]
block = [8]
repeat = 2
[[draw]]
vertices = 'cloud')"));
    node->addChild(rectangle(-9, -9, 9, 9, {1, 1, 1, 1}));
    Rig rig;
    rig.add({node});
    float count = 0;
    node->setResultCallback({"volume"}, [&](const osgCuda::Results& results) {
        count = valuesOf<float>(*results.images.at("volume")).at(7);
    });
    const auto run = [&](int frames) {
        for (int i = 0; i < frames; ++i) {
            rig.frames();
            node->flushResults();
        }
    };
    run(1500); // By then Mesa has its second buffer for uploads.
    const Usage before;
    const int frames = soaks() ? 20000 : 1500;
    run(frames);
    CHECK(errorOf(*node) == "no error");
    CHECK(count == static_cast<float>(2 * (1500 + frames)));
    checkFlat("resources", before, 16L * frames);
}

TEST_CASE("Memory and handles are flat over 200 viewers")
{
    std::optional<Variable> unchecked; // The driver's linker, which checks need, keeps 0.6 KB of each thread.
    if (testsCuda())
        unchecked.emplace("OSGCUDA_CHECKED", "0");
    const auto live = [](int viewers) {
        for (int i = 0; i < viewers; ++i) {
            Rig rig(16, 16, threadingModels.at(static_cast<std::size_t>(i) % threadingModels.size()));
            rig.add({busyGraph()});
            const osg::ref_ptr<Probe> probe = new Probe(*rig.viewer.getCamera());
            rig.frames(2);
            REQUIRE(probe->last(rig.viewer) == Rgba{0, 255, 255, 255});
            // So the zeros that follow are of counters that count.
            const osgCuda::Counters held = osgCuda::getCounters();
            REQUIRE(held.liveBytes > 0);
            REQUIRE(held.liveRegistrations > 0);
        }
    };
    // NVIDIA's GL keeps about 1 KB of each viewer that has run the gl backend.
    const bool withDriver = backendUnderTest() != osgCuda::Backend::Gl || Rig().rendersInSoftware();
    [[maybe_unused]] const Usage first;
    live(20);
    const Usage before;
    CHECK(before.counters.liveObjects == 0);
    CHECK(before.counters.liveBytes == 0);
    CHECK(before.counters.liveRegistrations == 0);
    live(200);
    checkFlat("viewers", before, 200 * kilobyte, withDriver);
}
