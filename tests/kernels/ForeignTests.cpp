// Files as they are written for nvcc, today or ten years ago.
#include "support/Command.h"
#include "support/Rig.h"

#include <climits>

namespace {

/// Runs k(out, ...) of a file in one block, and gives `out`. `keys` are the pass's, and `tables` come before it.
template <class T = int>
std::vector<T> resultOf(const std::string& code, int count, const std::string& keys, const std::string& tables = "")
{
    const Folder folder;
    const std::string pipeline = tables + "\n[buffers.out]\ntype = '" + (std::is_same_v<T, float> ? "float" : "int") +
                                 "'\ncount = " + std::to_string(count) + "\n[[pass]]\nsource = \"" +
                                 folder.write("k.cu", code) + "\"\nkernel = 'k'\ngrid = [1]\n" + keys +
                                 (keys.find("output") == std::string::npos ? "\noutput = 'out'" : "") +
                                 (keys.find("block") == std::string::npos ? "\nblock = [1]" : "") +
                                 (keys.find("args") == std::string::npos ? "\nargs = ['out']" : "");
    return valuesOf<T>(*runPipeline(pipeline, {"out"}, 1).buffers.at("out"));
}

std::string refusalOf(const std::string& code, const std::string& keys, const std::string& tables = "")
{
    const Folder folder;
    folder.write("k.cu", code);
    const Ran ran = osgcuda(
        {"check",
         folder.write(
             "a.osgcuda",
             tables +
                 "\n[buffers.out]\ntype = 'int'\ncount = 1\n[[pass]]\nsource = 'k.cu'\nkernel = 'k'\noutput = 'out'\n" +
                 keys)});
    CHECK(ran.status == 2);
    return ran.err;
}

const char* const floats = "[buffers.table]\ntype = 'float'\nvalues = [1, 2, 4]\n";

} // namespace

TEST_CASE("Host code and its headers are ignored, with the runtime's calls of earlier years")
{
    CHECK(resultOf<float>(R"(#include <iostream>
#include <type_traits>
#include <vector>
#include <math_constants.h>
static texture<float> lookup;
static __constant__ float gain;
namespace { template <class T> __host__ __device__ T twice(T x) { static_assert(std::is_floating_point<T>::value, ""); return 2 * x; } }
static __global__ void __launch_bounds__(64) k(float* out) { register float x = tex1Dfetch(lookup, 2); out[0] = gain * twice(x); out[1] = CUDART_PI_F; }
int main() {
    std::vector<float> host(4); float* device; cudaMalloc(&device, 16);
    cudaDeviceProp properties; cudaGetDeviceProperties(&properties, 0); std::cout << properties.clockRate;
    lookup.filterMode = cudaFilterModePoint; cudaBindTexture(0, lookup, device, 16);
    k<<<1, 1>>>(device); cudaThreadSynchronize();
})",
                          2, "textures.lookup = { image = 'table' }\nconstants = { gain = 3 }",
                          floats) == std::vector{24.0F, 3.14159265F});
}

TEST_CASE("The manual's old file sharpens")
{
    const Folder folder;
    const std::filesystem::path build = programFolder().parent_path();
    folder.write("sharpen.cu", contentOf(build / "manual/porting-1.cuda"));
    osgCuda::writeImage(*makeImage(3, 1, GL_RGB, GL_UNSIGNED_BYTE, Bytes{40, 40, 40, 100, 100, 100, 80, 80, 80}.data()),
                        folder / "in.npy");
    succeed({"render", folder.write("a.osgcuda", contentOf(build / "manual/porting-2.toml")), "--input",
             "scene=" + folder / "in.npy", "-o", folder / "out.npy"});
    CHECK(pixelsOf<unsigned char>(folder / "out.npy") == Bytes{0, 0, 0, 160, 160, 160, 65, 65, 65});
}

TEST_CASE("A mistake or a missing header in such a file is named with its line")
{
    CHECK_THAT(refusalOf("#include <vector>\n#include <helper_cuda.h>\n__global__ void k(int*) {}", "args = ['out']"),
               has("k.cu:2: cannot find the header 'helper_cuda.h'") && has("include_dirs"));
    CHECK_THAT(
        refusalOf("__global__ void k(int* p) {\n*p = nothing; }\nint main() { k<<<1, 1>>>(0); }", "args = ['out']"),
        has("k.cu:2: ") && has("nothing"));
}

TEST_CASE("A texture or surface reference takes the image of its name, or the one that the pass gives it")
{
    const std::string images = R"([images]
ramp = { format = "r8", size = [4, 2] }
copy = { format = "r32i", size = [1, 1] }
[[pass]]
pixel = "(10 * pixel.x + 100 * pixel.y) / 255.0f"
output = "ramp"
)";
    const std::string code = R"(texture<unsigned char, 2> ramp, unused;
texture<unsigned char, cudaTextureType2D, cudaReadModeNormalizedFloat> smooth; texture<uchar4> flat;
// texture<float, 2> copy;
surface<void, 2> target;
__device__ int at(texture<unsigned char, 2> t, int x) { return tex2D(t, x, 1); }
__global__ void k(int* out) {
    const uchar4 around = tex2Dgather(ramp, 2.0f, 1.0f);
    out[0] = at(ramp, 3); out[1] = 255 * tex2D(smooth, 1.0f, 0.5f) + 0.5f; out[2] = tex1Dfetch(flat, 1).y;
    out[3] = around.x; out[4] = around.y; out[5] = around.z; out[6] = around.w;
    surf2Dwrite(7, target, 0, 0); surf2Dread(&out[7], target, 0, 0);
})";
    CHECK(resultOf(code, 8,
                   "output = ['out', 'copy']\ntextures = { smooth = { image = 'ramp', filter = 'linear' }, flat = { "
                   "image = 'ramp' }, target = { image = 'copy' } }",
                   images) == std::vector{130, 5, 110, 110, 120, 20, 10, 7});
    CHECK_THAT(refusalOf("texture<float4, 2> ramp; __global__ void k(int*) {}", "args = ['out']", images),
               has("'ramp' as texture<float4, 2>): it holds r8"));
    CHECK_THAT(refusalOf("__global__ void k(int*) {}", "args = ['out']\ntextures.t = { image = 'ramp' }", images),
               has("declares no texture or surface reference 't'"));
}

TEST_CASE("A buffer is a lookup table")
{
    const std::string code =
        R"(__global__ void k(float* out, cudaTextureObject_t table, cudaTextureObject_t bytes, cudaTextureObject_t large, cudaTextureObject_t again) {
    out[0] = tex1Dfetch<float>(table, 2); out[1] = tex1Dfetch<float>(table, 3); out[2] = tex1D<float>(bytes, 0.5f);
    out[3] = tex1D<float>(again, 7); out[4] = tex1Dfetch<int>(large, 199999); })";
    const std::vector<float> values = resultOf<float>(
        code, 5,
        "args = ['out', 'table', 'bytes', 'large', 'table']\ntextures.bytes = { read = 'normalized', filter = "
        "'linear', coordinates = 'normalized' }",
        floats + std::string("[buffers.bytes]\ntype = 'uchar'\nvalues = [0, 51, 153, "
                             "255]\n[buffers.large]\ntype = 'int'\ncount = 200000\ninitial = 9"));
    CHECK(values[0] == 4);
    CHECK(values[1] == 0);
    CHECK(values[2] == Approx(0.4).margin(1e-4));
    CHECK(values[3] == 4);
    CHECK(values[4] == 9);
}

TEST_CASE("A struct takes a list or a buffer, and a constant any entry")
{
    const std::string code = R"(struct Span { const float* data; char step; double scale; int2 range; };
struct Both { short first; Span span; }; struct Raw { float values[3]; };
class Hidden { const float* data; int index; public: __device__ float get() const { return data[index]; } };
__constant__ float weights[2]; __constant__ Span fixed; __constant__ unsigned count;
__global__ void k(float* out, Both both, Raw raw, Hidden hidden) {
    out[0] = both.first + both.span.data[both.span.step] * both.span.scale + both.span.range.y; out[1] = raw.values[2]; out[2] = hidden.get();
    out[3] = weights[1] * count; out[4] = fixed.data[fixed.step] + fixed.range.x; })";
    CHECK(resultOf<float>(code, 5,
                          "args = ['out', [100, ['table', 2, 0.5, [7, 30]]], 'table', ['pointer:table', 'int:1']]\n"
                          "constants = { weights = 'pair', count = 'table.count', fixed = ['table', 1, 1, 'pair'] }",
                          "[parameters]\npair = [5, 6]\n" + std::string(floats)) ==
          std::vector<float>{132, 4, 2, 18, 7});
    const std::string pair = "struct Pair { int a, b; }; __global__ void k(int*, Pair) {}";
    CHECK_THAT(refusalOf(pair, "args = ['out', [1, 2, 3]]"), has("a list does not fit its struct"));
    CHECK_THAT(refusalOf(pair, "args = ['out', ['int:1']]"), has("the list makes 4 bytes"));
    CHECK_THAT(refusalOf(pair, "args = ['out', 'table']", floats), has("it must have 8"));
}

TEST_CASE("An overloaded kernel is chosen by its arguments, or refused with the candidates")
{
    const std::string code =
        "__global__ void k(float* o, int) { *o = 1; } __global__ void k(int* o, int) { *o = 2; }\n"
        "__global__ void k(int* o, float, int) { *o = 3; } __global__ void k(int* o, int, int) { *o = 4; }";
    CHECK(resultOf(code, 1, "args = ['out', 1]") == std::vector{2});
    CHECK_THAT(refusalOf(code, "args = ['out', 1, 1]"), has("fit several") && has("\"k(int*, float, int)\""));
}

TEST_CASE("What only a GPU's compiler took runs everywhere")
{
    const std::string code = R"(#include <cooperative_groups.h>
template <class T> __device__ T* scratch() { extern __shared__ int raw[]; return (T*)raw; }
__global__ void k(int* out) {
    const int t = threadIdx.x; int* part = scratch<int>();
    part[t] = t; __syncthreads();
    if (t < 32) { volatile int* v = part; for (int step = 32; step > 0; step /= 2) v[t] += v[t + step]; }
    unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    const int next = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block()).shfl_down(t, 1);
    const int old = __shfl_xor(t, 2) + __popc(__ballot(t % 4 == 0));
    if (t == 0) out[0] = part[0];
    if (t == 37) { out[1] = __vsadu4(0x01020304u * lane, 0x04030201u); out[2] = next; out[3] = old; out[4] = pow(float(t), 2.0) + sqrt(t - 1) + 0.5; }
})";
    CHECK(resultOf(code, 5, "block = [64]\nshared_bytes = 256") ==
          std::vector{2016, 1 + 7 + 13 + 19, 38, 39 + 8, 37 * 37 + 6});
}

TEST_CASE("Old names are supplied only where a file has none of its own, and comments declare nothing")
{
    CHECK(resultOf("__global__ void k(int* o) { *o = 10 * saturate(3.0f) + mul24(2, 3); }", 1, "") == std::vector{16});
    CHECK(resultOf(R"(/* texture<float> table;
texture<float> table; */
__device__ int mul24; __device__ int saturate(int v) { return min(v, 255); } __device__ int log2(int v) { return v / 3; }
__global__ void k(int* o) { *o = saturate(100.0f) + 10 * log2((unsigned char)7) + mul24 + pow(2.0f, 3.0); })",
                   1, "", floats) == std::vector{128});
}

TEST_CASE("Checks cover an index into an argument")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages messages;
    const std::string code = "struct Four { int at[4]; }; __global__ void k(int* o, const __grid_constant__ Four four, "
                             "int i) { *o = 5 + four.at[i]; }";
    CHECK(resultOf(code, 1, "args = ['out', [[1, 2, 3, 4]], 3]") == std::vector{9});
    CHECK(messages.all() == none);
    CHECK(resultOf(code, 1, "args = ['out', [[1, 2, 3, 4]], 9]") == std::vector{5});
    CHECK(messages.all().size() == 1);
}

TEST_CASE("With checks, casts, shifts and zeros have the values of the PTX manual")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const std::string code = R"(__global__ void k(int* o, const float* f) { const unsigned by = f[3];
    o[0] = (int)f[0]; o[1] = (int)f[1]; o[2] = (unsigned)f[2]; o[3] = 1u << by; o[4] = 0x80000000u >> by; o[5] = (int)(f[4] / f[4]); o[6] = int(f[2]) >> by; })";
    CHECK(resultOf(code, 7, "args = ['out', 'f']", "[buffers.f]\ntype = 'float'\nvalues = [3e9, -3e9, -5, 33, 0]") ==
          std::vector{INT_MAX, INT_MIN, 0, 0, 0, 0, -1});
}

TEST_CASE("Virtual calls, new and printf run from PTX", "[cpu]")
{
    const Folder folder;
    folder.write("k.cu", R"(struct Shape { __device__ virtual int sides() const = 0; };
struct Square : Shape { __device__ int sides() const override { return 4; } };
struct Triangle : Shape { __device__ int sides() const override { return 3; } };
__global__ void k(int n) { Shape* s = n ? (Shape*)new Square : new Triangle; printf("%*d %.1f %s %lld%%", 2, s->sides(), 0.5f * n, "of", 1ll << 40); })");
    const Ran ran = osgcuda(
        {"render",
         folder.write("a.osgcuda", "[[pass]]\nsource = 'k.cu'\nkernel = 'k'\nargs = [3]\nblock = [1]\ngrid = [1]"),
         "--size", "1x1", "-o", folder / "a.npy"});
    CHECK(ran.out == " 4 1.5 of 1099511627776%");
}

TEST_CASE("The command's check on cpu or gl tells what CUDA would not compile", "[cpu]")
{
    const auto [backend, body, cause] = GENERATE(table<std::string, std::string, std::string>(
        {{"cpu", "__shared__ int s[20000]; s[*p] = 1; *p = s[1];", "too much shared data"},
         {"cpu", "int a[*p]; a[0] = 1; *p = a[0]; // OSGCUDA_CPU", "constant"},
         {"gl", "static __constant__ int c[20000]; *p = c[*p];", "too much global constant data"}}));
    const Folder folder;
    const auto check = [&, &chosen = backend](const std::string& code, const char* flag) {
        folder.write("k.cu", "__global__ void k(int* p) {\n" + code + "\n}");
        return osgcuda(
            {"check", "--backend", chosen, flag,
             folder.write("a.osgcuda", "buffers.b = { type = 'int', count = 1, persistent = true }\n[[pass]]\n"
                                       "source = 'k.cu'\nkernel = 'k'\nargs = ['b']\noutput = 'b'")});
    };
    const Ran ran = check(body, "--frames=1");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.err, has("the cuda backend refuses") && has(cause));
    CHECK(check(body, "--strict").status == 2);
    CHECK(check("*p = 1;", "--strict").err.empty());
}

TEST_CASE("Atomics on halves and shorts lose no update, and leave their neighbours", "[cpu]")
{
    // As halves, 512, 256 and -128 are 0x6000, 0x5c00 and 0xd800.
    CHECK(resultOf(R"(#include <cuda_fp16.h>
__global__ void k(int* words) {
    unsigned short* out = reinterpret_cast<unsigned short*>(words);
    atomicAdd(reinterpret_cast<__half*>(out) + 1, __float2half(2));
    const __half2 before = atomicAdd(reinterpret_cast<__half2*>(out) + 1, __floats2half2_rn(1, -0.5f));
    if (__low2float(before) == 200)
        out[6] = -__high2float(before);
    for (unsigned short seen = 0, old; (old = atomicCAS(out + 5, seen, (unsigned short)(seen + 3))) != seen;)
        seen = old;
})",
                   4, "block = [256]") == std::vector{0x60000000, static_cast<int>(0xd8005c00), 768 << 16, 100});
}

TEST_CASE("Variables keep an alignment above 16, in any function")
{
    CHECK(resultOf(R"(// __CUDA_ARCH__
struct __align__(256) Wide { int v[64]; };
__device__ char before[3];
__device__ Wide kept;
__device__ __noinline__ int sum(const int* p, int n) { int s = 0; while (n-- > 0) s += p[n]; return s; }
__device__ __forceinline__ int third(int n) {
    Wide own;
    for (int i = 0; i < 64; ++i) own.v[i] = i * n;
    return sum(own.v + 60, 3 * n);
}
__device__ __noinline__ int deeper(int n) { return third(n); }
__global__ void k(int* out, int n) {
    kept.v[60 * n] = before[n] + 7;
    out[0] = third(n);
    out[1] = deeper(n);
    out[2] = sum(kept.v + 60, n);
})",
                   3, "args = ['out', 1]") == std::vector{60 + 61 + 62, 60 + 61 + 62, 7});
}
