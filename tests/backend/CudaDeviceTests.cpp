#include "backend/Gpus.h"
#include "backend/cuda/Nvrtc.h"
#include "support/Catch.h"

using namespace osgCuda::detail;

TEST_CASE("The device runs its own cubin, and PTX for an older architecture")
{
    const std::shared_ptr<Device> gpu = openGpu(0);
    const DeviceScope scope(*gpu);
    const KernelSource source{"__global__ void k(int* out) { out[threadIdx.x] = 3 * threadIdx.x; }",
                              {"k.cu", 1},
                              false,
                              {},
                              {"."},
                              {{"k", {}}},
                              {}};
    const Binary cubin = gpu->compiler()->compile(source);
    CHECK(cubin.code.substr(1, 3) == "ELF");
    for (const Binary& binary : {cubin, Nvrtc("compute_75").compile(source)}) {
        std::array<int, 4> values{};
        const Memory memory = gpu->allocate(sizeof values);
        void* pointer = memory.address();
        void* argument = &pointer;
        gpu->fill(memory, {});
        gpu->load(binary, source)->launch(0, {{}, {1, 1, 1}, {4, 1, 1}}, 0, &argument);
        gpu->download(borrowed(values.data(), sizeof values), memory);
        gpu->wait();
        CHECK(values == std::array{0, 3, 6, 9});
    }
}
