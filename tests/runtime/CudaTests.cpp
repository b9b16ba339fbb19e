// What only a GPU does.
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

namespace {

template <class Function> Function driverFunction(const char* name)
{
    void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    REQUIRE(function != nullptr);
    return reinterpret_cast<Function>(function);
}

/// For this machine's GPU, as a user would make it.
std::string cubinIn(const Folder& folder)
{
    cudaDeviceProp device{};
    REQUIRE(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
    REQUIRE(run({"ptxas", "-arch=sm_" + std::to_string(10 * device.major + device.minor),
                 programFolder() / "precompiled.ptx", "-o", folder / "k.cubin"})
                .status == 0);
    return folder / "k.cubin";
}

} // namespace

TEST_CASE("The application's cudaMalloc pointer is an argument, and its current context stays", "[cuda]")
{
    void* memory = nullptr;
    REQUIRE(cudaMalloc(&memory, sizeof(int)) == cudaSuccess);
    REQUIRE(cudaMemset(memory, 0, sizeof(int)) == cudaSuccess);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    const auto getCurrent = driverFunction<decltype(&cuCtxGetCurrent)>("cuCtxGetCurrent");
    const auto setCurrent = driverFunction<decltype(&cuCtxSetCurrent)>("cuCtxSetCurrent");
    CUcontext primary = nullptr;
    getCurrent(&primary);

    for (CUcontext before : {primary, CUcontext{}}) {
        setCurrent(before);
        {
            const Node node = new osgCuda::KernelNode;
            node->setParameter("theirs", osgCuda::Value::devicePointer(memory));
            node->addPass(
                osgCuda::kernelCode("__global__ void k(int* theirs) { *theirs += 7; }", "k").args({"theirs"}));
            Rig rig;
            rig.add({node});
            rig.frames(3);
        }
        CUcontext after = nullptr;
        getCurrent(&after);
        CHECK(after == before);
    }
    int value = 0;
    CHECK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
    CHECK(value == 42);
    CHECK(cudaFree(memory) == cudaSuccess);
}

TEST_CASE("PTX, cubin and fatbin run, with each entry naming its type", "[cuda]")
{
    const Folder folder;
    for (const std::string& file : {(programFolder() / "precompiled.ptx").string(),
                                    (programFolder() / "precompiled.fatbin").string(), cubinIn(folder)}) {
        INFO(file);
        const std::string start = "[images]\nout = { format = 'r32f', size = [1, 1] }\n[buffers]\nvalues = { type = "
                                  "'float', values = [1, 2] }\n"
                                  "seven = { type = 'float', values = [7] }\n[[pass]]\nsource = \"" +
                                  file + "\"\noutput = 'values'\n";
        const std::string paint =
            file.find("fatbin") == std::string::npos ? "ns::paint" : "_ZN2ns5paintEN7osgCuda6OutputEPKf";
        CHECK(outputOf<float>(start +
                              "kernel = 'scale'\nargs = ['pointer:values', 'float:10']\nconstants = { offset = 'seven' "
                              "}\n[[pass]]\nsource = \"" +
                              file + "\"\nkernel = '" + paint +
                              "'\nargs = ['output:out', 'pointer:values']\noutput = 'out'") == std::vector{27.0F});
        CHECK_THAT(errorOfPipeline(start + "kernel = 'scale'\nargs = ['values', 10]"),
                   has("precompiled code has no types"));
        CHECK_THAT(errorOfPipeline(start + "kernel = 'scale'\nargs = ['pointer:values', 'double:10']"),
                   has("8 bytes, but the kernel takes 4"));
        CHECK_THAT(errorOfPipeline(start + "kernel = 'scale'\nargs = ['pointer:values']"), has("the kernel takes 2"));
        CHECK_THAT(errorOfPipeline(start + "kernel = 'scael'\nargs = ['pointer:values']"), has("has no 'scael'"));

        const std::string whole = contentOf(file);
        const std::string cut =
            folder.write("cut" + std::filesystem::path(file).extension().string(), whole.substr(0, whole.size() - 40));
        CHECK_THAT(errorOfPipeline("[[pass]]\nkernel = 'scale'\nsource = \"" + cut + "\""), has(cut + ": "));
    }
}

TEST_CASE("A callback queues runtime API work on the pass's stream, on memory and arrays", "[cuda]")
{
    const Bytes pixels = randomBytes(std::size_t{4} * 37 * 19);
    Rig rig;
    const Texture out = rig.texture(37, 19, GL_RGBA8);
    const Node node = new osgCuda::KernelNode;
    node->setTexture("in", rig.texture(37, 19, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data()));
    node->setTexture("out", out);
    node->addPass(osgCuda::callback([](osgCuda::PassContext& pass) {
                      const osgCuda::PassContext::Image in = pass.image("in");
                      cudaResourceDesc resource{};
                      CHECK(cudaGetTextureObjectResourceDesc(&resource, in.object) == cudaSuccess);
                      CHECK(static_cast<void*>(resource.res.array.array) == in.array);
                      CHECK(cudaMemcpy2DToArrayAsync(reinterpret_cast<cudaArray_t>(pass.image("out").array), 0, 0,
                                                     in.pointer, in.pitch, in.pitch, 19, cudaMemcpyDeviceToDevice,
                                                     pass.stream()) == cudaSuccess);
                  })
                      .args({"in", "texture:in", "array:out"})
                      .output("out"));
    rig.add({node});
    rig.frames();
    CHECK(rig.read<unsigned char>(*out) == pixels);
}

TEST_CASE("A block beyond what the kernel allows, and memory beyond the device's, are errors", "[cuda]")
{
    CHECK_THAT(
        errorOfPipeline("[[pass]]\nkernel = 'k'\ncode = '__global__ __launch_bounds__(64) void k() {}'\nblock = [128]"),
        has("test.osgcuda:4: ") && has("1 to 64 threads"));
    CHECK_THAT(errorOfPipeline("[buffers]\nb = { type = 'double', count = 130000000000, persistent = true }\n"
                               "[[pass]]\npixel = '1'\noutput = 'out'"),
               has("CUDA_ERROR_OUT_OF_MEMORY"));
}

TEST_CASE("After the application's cudaDeviceReset, a node starts again, and can be torn down", "[cuda]")
{
    Rig rig;
    const Node node = remembering("result + 0.2f");
    rig.add({node});
    rig.frames(2);
    CHECK(rig.pixel(8, 8)[0] == 102);
    REQUIRE(cudaDeviceReset() == cudaSuccess);
    rig.frames();
    CHECK(errorOf(*node) == "no error");
    CHECK(rig.pixel(8, 8)[0] == 51);
    REQUIRE(cudaDeviceReset() == cudaSuccess);
}

TEST_CASE("With checks, a recursion gets the stack that its larger frames need", "[cuda]")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages quiet;
    const auto sumTo = [](const std::string& depth) {
        const std::string text = R"(buffers.out = { type = 'int', count = 1 }
[[pass]]
code = """__device__ __noinline__ void add(int* sum, int n) { int below = 0; if (n) add(&below, n - 1); *sum = below + n; }
__global__ void k(int* out, int n) { add(out, n); }"""
kernel = 'k'
output = 'out'
args = ['out', )" + depth + "]";
        return valuesOf<int>(*runPipeline(text, {"out"}).buffers.at("out")).at(0);
    };
    REQUIRE(cudaDeviceSetLimit(cudaLimitStackSize, 1024) == cudaSuccess);
    CHECK(sumTo("2") == 3);
    // Or else the deep one would fault.
    std::size_t bytes = 0;
    REQUIRE(cudaDeviceGetLimit(&bytes, cudaLimitStackSize) == cudaSuccess);
    REQUIRE(bytes >= 8192);
    CHECK(sumTo("30") == 30 * 31 / 2);
}

TEST_CASE("A hidden GPU is named as such", "[cuda]")
{
    const Variable hidden("CUDA_VISIBLE_DEVICES", "");
    const Ran doctor = run({"osgcuda", "doctor"});
    CHECK(doctor.status == 3);
    CHECK_THAT(doctor.out, has("CUDA_VISIBLE_DEVICES='' hides every GPU"));
}

TEST_CASE("The shipped pipelines agree with the cpu backend within one step", "[cuda]")
{
    const Folder folder;
    for (const char* name : {"invert.osgcuda", "edges.osgcuda", "miniature.osgcuda"}) {
        REQUIRE(run({"osgcuda", "render", dataFile(name), "-o", folder / "gpu.npy"}).status == 0);
        REQUIRE(run({"osgcuda", "render", dataFile(name), "-o", folder / "cpu.npy", "--backend", "cpu"}).status == 0);
        const std::string gpu = contentOf(folder / "gpu.npy");
        const std::string cpu = contentOf(folder / "cpu.npy");
        int worst = 0;
        for (std::size_t i = 0; i < gpu.size(); ++i)
            worst =
                std::max(worst, std::abs(static_cast<unsigned char>(gpu[i]) - static_cast<unsigned char>(cpu.at(i))));
        INFO(name);
        CHECK(worst <= 1);
    }
}
