// The part of CUDA that every backend covers. A GPU passing these shows that the expectations are CUDA's.
#include "support/Rig.h"

namespace {

using Ints = std::vector<int>;

/// Runs `body` as a kernel with `int* out`, in which `t` is the thread's number in its block.
Ints runBody(const std::string& body, int count, const std::string& launch, const std::string& prelude = "")
{
    return outputOf<int>("[buffers]\nout = { type = 'int', count = " + std::to_string(count) +
                         " }\n[[pass]]\ncode = '''" + prelude +
                         "\n__global__ void k(int* out) { const int t = (threadIdx.z * blockDim.y + threadIdx.y) * "
                         "blockDim.x + threadIdx.x;\n" +
                         body + "}'''\nkernel = 'k'\nargs = ['out']\noutput = 'out'\n" + launch);
}

template <class Formula> Ints tabulate(int count, Formula formula)
{
    Ints values(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i)
        values[static_cast<std::size_t>(i)] = formula(i);
    return values;
}

/// Each expression is evaluated by one thread, with `zero` hiding its operands from the compiler.
void checkExpressions(const std::vector<std::pair<std::string, int>>& cases, const std::string& prelude = "")
{
    std::string body = "const int zero = out[0];";
    for (std::size_t i = 0; i < cases.size(); ++i)
        body += "out[" + std::to_string(i) + "] = " + cases[i].first + ";\n";
    const Ints values = runBody(body, static_cast<int>(cases.size()), "block = [1]\ngrid = [1]", prelude);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        INFO(cases[i].first);
        CHECK(values[i] == cases[i].second);
    }
}

/// Reads a 4x1 R8 texture of 0, 51, 102, 255 at each x.
std::vector<float> sampled(const std::string& options, const std::string& positions, int count)
{
    return outputOf<float>(
        "[images]\nin = { format = 'r8', size = [4, 1] }\n[buffers]\nxs = { type = 'float', values = [" + positions +
        "] }\nout = { type = 'float', count = " + std::to_string(count) + R"( }
[[pass]]
pixel = "pixel.x == 3 ? 1 : pixel.x * 0.2f"
output = "in"
[[pass]]
code = "__global__ void k(cudaTextureObject_t in, const float* xs, float* out) { out[threadIdx.x] = rintf(2550 * tex2D<float>(in, xs[threadIdx.x], 0.5f)) / 10; }"
kernel = "k"
args = ["in", "xs", "out"]
output = "out"
over = "out"
textures.in = { read = "normalized")" +
        options + " }");
}

} // namespace

TEST_CASE("Threads and blocks are numbered in three dimensions")
{
    const std::string body = "const int i = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * 30 + t; "
                             "out[i] += i + warpSize;";
    for (const char* barrier : {"", "__syncthreads();"})
        CHECK(runBody(barrier + body, 30 * 24, "block = [5, 3, 2]\ngrid = [4, 3, 2]") ==
              tabulate(30 * 24, [](int i) { return i + 32; }));
}

TEST_CASE("Static and dynamic shared memory belong to a block, and barriers order it")
{
    // Beyond the 48 KiB that CUDA grants unasked, where a backend has so much.
    const int far = backendUnderTest() == osgCuda::Backend::Gl ? 7000 : 20000;
    const Ints sums = runBody("const int far = " + std::to_string(far) + R"(;
        __shared__ int fixed[256];
        extern __shared__ int dynamic[];
        fixed[t] = blockIdx.x * 256 + t;
        __syncthreads();
        dynamic[far + t] = fixed[255 - t];
        for (int step = 128; step > 0; step /= 2) {
            __syncthreads();
            if (t >= step)
                return;
            dynamic[far + t] += dynamic[far + t + step];
        }
        out[blockIdx.x] = dynamic[far];)",
                              40, "block = [256]\ngrid = [40]\nshared_bytes = " + std::to_string(4 * (far + 256)));
    CHECK(sums == tabulate(40, [](int block) { return block * 256 * 256 + 255 * 128; }));
    CHECK(runBody("const int n = __syncthreads_count(t % 3 == 0), a = __syncthreads_and(t < 99), o = "
                  "__syncthreads_or(t == 99); out[t] = 100 * n + 10 * a + o;",
                  100, "block = [100]") == Ints(100, 3401));
}

TEST_CASE("Warps shuffle and vote")
{
    const auto each = [](const std::string& expression) {
        return runBody("out[t] = " + expression + ";", 64, "block = [16, 4]\ngrid = [1]");
    };
    CHECK(each("__shfl_sync(~0u, t, 11, 8)") == tabulate(64, [](int t) { return t / 8 * 8 + 3; }));
    CHECK(each("__shfl_up_sync(~0u, t, 3, 16)") == tabulate(64, [](int t) { return t % 16 < 3 ? t : t - 3; }));
    CHECK(each("int(__shfl_down_sync(~0u, t + 0.5, 5) * 2)") ==
          tabulate(64, [](int t) { return 2 * (t % 32 > 26 ? t : t + 5) + 1; }));
    CHECK(each("__shfl_xor_sync(~0u, t, 9, 8)") == tabulate(64, [](int t) { return (t & 8) != 0 ? t ^ 9 : t; }));
    CHECK(each("__ballot_sync(~0u, t % 4 == 1 && t < 40)") ==
          tabulate(64, [](int t) { return t < 32 ? 0x22222222 : 0x22; }));
    CHECK(each("10 * __any_sync(~0u, t == 40) + __all_sync(~0u, t != 40)") ==
          tabulate(64, [](int t) { return t < 32 ? 1 : 10; }));
    CHECK(each("__popc(__match_any_sync(~0u, t % 32 / 10))") ==
          tabulate(64, [](int t) { return t % 32 < 30 ? 10 : 2; }));
    CHECK(each("t % 2 ? __shfl_sync(0xaaaaaaaa, t, 31) : __shfl_sync(0x55555555, -t, 2)") ==
          tabulate(64, [](int t) { return t % 2 != 0 ? t / 32 * 32 + 31 : -(t / 32 * 32 + 2); }));
}

TEST_CASE("A reduction that mixes shuffles and barriers, through cooperative groups, sums right")
{
    CHECK(runBody(R"(
        const cg::thread_block block = cg::this_thread_block();
        __shared__ int partial[32];
        int sum = block.thread_rank() + block.group_index().x;
        for (int round = 0; round < 2 && (round == 0 || t < 32); ++round) {
            for (int step = 16; step > 0; step /= 2)
                sum += __shfl_down_sync(~0u, sum, step);
            if (round == 0) {
                if (t % 32 == 0)
                    partial[t / 32] = sum;
                cg::sync(block);
                sum = partial[t % 32];
            }
        }
        if (t == 0)
            out[blockIdx.x] = sum + block.size();)",
                  5, "block = [1024]\ngrid = [5]",
                  "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;") ==
          tabulate(5, [](int block) { return 1023 * 512 + 1024 * block + 1024; }));
}

TEST_CASE("Atomics lose no update between blocks")
{
    constexpr int threads = 256 * 400;
    const Ints out = runBody(R"(
        const int i = blockIdx.x * 256 + t;
        atomicAdd(&out[0], 2);
        atomicSub(&out[1], 1);
        atomicMax(&out[2], i);
        atomicMin(&out[3], -i);
        atomicOr(&out[4], 1 << i % 20);
        atomicInc(reinterpret_cast<unsigned*>(&out[5]), 999);
        atomicAdd(reinterpret_cast<float*>(&out[6]), 0.5f);
        if (t == 0)
            for (int seen = 0, old; (old = atomicCAS(&out[7], seen, seen + 3)) != seen;)
                seen = old;
        atomicAdd(reinterpret_cast<unsigned long long*>(&out[8]), 1ull << 32);)",
                             10, "block = [256]\ngrid = [400]");
    constexpr int halfOfThreadsAsFloat = 0x47480000; // 51200.0f
    CHECK(out == Ints{2 * threads, -threads, threads - 1, 1 - threads, 0xfffff, threads % 1000, halfOfThreadsAsFloat,
                      1200, 0, threads});
}

TEST_CASE("Bit and conversion intrinsics")
{
    checkExpressions({{"__popc(zero + 0xf0f)", 8},
                      {"__popcll(zero - 1ll)", 64},
                      {"__clz(zero)", 32},
                      {"__clzll(zero + 256)", 55},
                      {"__ffs(zero + 24)", 4},
                      {"__brev(zero + 6)", 0x60000000},
                      {"__byte_perm(zero + 0x03020100, 0x07060504, 0x1467)", 0x01040607},
                      {"__funnelshift_r(zero + 0x10, 3, 4)", 0x30000001},
                      {"__funnelshift_l(0xf0000000, zero + 1, 4)", 0x1f},
                      {"__mul24(zero + 0x1ffffff, 3)", -3},
                      {"__umulhi(0x80000000, zero + 10)", 5},
                      {"__mulhi(zero - 1, 5)", -1},
                      {"__sad(zero - 3, 4, 10)", 17},
                      {"__float_as_int(zero + 1.0f)", 0x3f800000},
                      {"__float2int_rn(zero + 2.5f)", 2},
                      {"__float2int_rd(zero - 0.5f)", -1},
                      {"__float2int_ru(zero + 0.1f)", 1},
                      {"__float2int_rz(zero + 1e20f)", INT32_MAX},
                      {"__float2uint_rn(zero - 5.0f)", 0},
                      {"10 * __saturatef(zero + 7.0f)", 10},
                      {"__ldg(&seven)", 7},
                      {"sizeof(float3) * 100 + alignof(float4)", 1216},
                      {"alignof(uchar4) * 100 + alignof(short2)", 404}},
                     "__device__ int seven = 7;");
}

TEST_CASE("Math keeps the type of its argument")
{
    checkExpressions({{"2 * abs(zero - 1.5f)", 3},
                      {"sizeof(sqrt(zero + 2.0f)) * 10 + sizeof(sqrt(zero + 2.0))", 48},
                      {"10 * max(zero + 0.5f, 0.25)", 5},
                      {"min(zero - 1, 2u)", 2},
                      {"fminf(zero + 3, NAN)", 3},
                      {"fmaxf(NAN, zero + 4)", 4},
                      {"rintf(1000 * sinf(zero + M_PI / 6))", 500},
                      {"rintf(1000 * atan2f(zero + 1, 1))", 785},
                      {"rintf(powf(zero + 2, 10))", 1024},
                      {"rintf(100 * __expf(zero + 1))", 272},
                      {"rintf(10 * rsqrtf(zero + 4))", 5},
                      {"sinpif(zero + 3) == 0", 1},
                      {"rintf(10 * cospif(zero + 2.0f / 3))", -5},
                      {"roundf(zero - 2.5f)", -3},
                      {"fmodf(zero - 7, 4)", -3},
                      {"isnan(sqrtf(zero - 1)) && isinf(1 / float(zero))", 1},
                      {"rintf(norm3df(zero + 2, 3, 6))", 7},
                      {"__fadd_rn(__fmul_rn(zero + 4097, 4097), -16785408)", 0},
                      {"fmaf(zero + 4097, 4097, -16785408)", 1},
                      {"[] { float s, c; sincosf(0, &s, &c); return s + 2 * c; }()", 2}});
}

TEST_CASE("Halves round as halves")
{
    checkExpressions({{"__half_as_ushort(__float2half(zero + 1.0f))", 0x3c00},
                      {"__half2float(half(zero + 2048.0f) + half(1.0f))", 2048},
                      {"float(__hfma(half(zero + 2.0f), half(3.0f), half(1.0f)))", 7},
                      {"half(zero + 1.0f) < half(2.0f)", 1},
                      {"__high2float(__hmul2(__floats2half2_rn(1, zero + 3), __float2half2_rn(4)))", 12},
                      {"sizeof(half2)", 4}},
                     "#include <cuda_fp16.h>");
}

TEST_CASE("tex2D filters and wraps")
{
    using Floats = std::vector<float>;
    CHECK(sampled("", "-3, 0.99, 1, 3.5, 9", 5) == Floats{0, 0, 51, 255, 255});
    CHECK(sampled(", filter = 'linear'", "0, 1, 3, 3.5", 4) == Floats{0, 25.5, 178.5, 255});
    CHECK(sampled(", wrap = 'border'", "-0.5, 3.5, 4", 3) == Floats{0, 255, 0});
    CHECK(sampled(", coordinates = 'normalized', wrap = 'repeat'", "0.3, 1.3, -0.1", 3) == Floats{51, 51, 255});
    CHECK(sampled(", coordinates = 'normalized', wrap = 'mirror'", "1.3, -0.3, 2.3", 3) == Floats{102, 51, 51});
    CHECK(sampled(", coordinates = 'normalized', wrap = 'repeat', filter = 'linear'", "0, 0.25", 2) ==
          Floats{127.5, 25.5});
}

TEST_CASE("Surfaces clamp or drop when asked to")
{
    CHECK(outputOf<short>(R"(
[images]
out = { format = "rg16i", size = [3, 1], initial = [-7, 9] }
[[pass]]
code = '''
__global__ void k(cudaSurfaceObject_t out)
{
    surf2Dwrite(make_short2(1, 1), out, 400, 0, cudaBoundaryModeZero);
    const short2 edge = surf2Dread<short2>(out, 400, 5, cudaBoundaryModeClamp), none = surf2Dread<short2>(out, -4, 0, cudaBoundaryModeZero);
    surf2Dwrite(make_short2(edge.x * 2, none.y), out, 4, 0);
}'''
kernel = "k"
args = ["out"]
output = "out"
block = [1]
grid = [1]
)") == std::vector<short>{-7, 9, -14, 0, -7, 9});
}

TEST_CASE("printf reaches standard output")
{
    const Folder folder;
    const std::string file = folder.write(
        "a.osgcuda", "[[pass]]\nkernel = 'k'\ncode = '__global__ void k() { printf(\"%d and %.1f\\n\", 7, 0.5f); }'");
    CHECK(run({"osgcuda", "render", file, "--size", "1x1", "-o", folder / "a.png"}).out == "7 and 0.5\n");
}
