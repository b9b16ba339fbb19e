// Wrong kernels, and their reports. Unless a case is [software], strays stay within what the process owns: CUDA pads an
// allocation to 512 bytes and a block's shared memory to 128.
#include "support/Command.h"
#include "support/Rig.h"

#include <osgCuda/PassContext>

#include <algorithm>

namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// One thread runs `body`, in line 12. `n` is 1, and all around are sevens.
std::string wrong(const std::string& body, const std::string& keys = "block = [1]\ngrid = [1]")
{
    return R"([images]
image = { format = "r32f", size = [3, 1], persistent = true }
[buffers]
before = { type = "int", values = [7, 7], persistent = true }
hits = { type = "int", values = [7, 7], persistent = true }
given = { type = "int", values = [7, 7] }
pairs = { type = "float2", count = 1, persistent = true }
[[pass]]
code = """struct Two { int a, b; }; __device__ int table[2]; __constant__ int fixed[2] = {1, 2};
__device__ __noinline__ int deeper(int n, int* p) { return n == 0 ? 0 : deeper(n + 1, p) * *p + n; }
__global__ void k(int* before, int* hits, int* given, float2* pairs, cudaSurfaceObject_t image, int n) {
)" + body + R"(
}"""
kernel = "k"
args = ["before", "hits", "given", "pairs", "image", 1]
output = ["before", "hits", "pairs", "image"]
)" + keys;
}

void checkErrors(const Cases& cases)
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages quiet;
    int count = 0;
    for (const auto& [body, cause] : cases) {
        INFO(body);
        // On cpu, that word leads to the checks that need no NVRTC.
        CHECK_THAT(errorOfPipeline(wrong(body + (count++ % 2 == 0 ? "" : " // OSGCUDA_CPU"))),
                   has("pass 1 (k): ") && has("test.osgcuda:12: " + cause) && has(", in thread (0, 0, 0) of the grid"));
    }
}

Ran render(const std::string& text, Words options)
{
    const Folder folder;
    options.insert(options.begin(), {"render", folder.write("a.osgcuda", text), "--size", "1x1", "--frames", "2", "-o",
                                     folder / "a.npy"});
    return osgcuda(options);
}

} // namespace

TEST_CASE("A write outside or misaligned, a failed assertion and a trap are errors at their line")
{
    const std::string third = "a write is outside 'hits', at index 2 of 2";
    checkErrors({{"hits[n + 1] = 1;", third},
                 {"for (int i = 0; i <= 2 * n; ++i) hits[i] = i;", third},
                 {"reinterpret_cast<char*>(hits)[8 * n] = 1;", third},
                 {"reinterpret_cast<short*>(hits)[4 * n] = 1;", third},
                 {"reinterpret_cast<long long*>(hits)[n] = 1;", third},
                 {"reinterpret_cast<Two*>(hits)[n].a = 1;", third},
                 {"atomicAdd(hits + 2 * n, 1);", third},
                 {"atomicCAS(hits + 2 * n, 0, 1);", third},
                 {"atomicAdd(reinterpret_cast<float*>(hits) + 2 * n, 1.0f);", third},
                 {"pairs[n] = make_float2(1, 1);", "a write is outside 'pairs', at index 1 of 1"},
                 {"*reinterpret_cast<int*>(reinterpret_cast<char*>(hits) + n) = 1;",
                  "a write is misaligned or runs past the end of 'hits', at byte 1 of 8"},
                 {"surf2Dwrite(1.0f, image, 12 * n, 0);", "a surface access "},
                 {"surf2Dwrite(1.0f, image, 0, -n);", "a surface access "},
                 {"surf2Dwrite(1.0f, image, n, 0);", "a surface access of 4 bytes "},
                 {"hits[0] = surf2Dread<int>(image, 0, n);", "a surface access "},
                 {"hits[0] = tex2D<float>(image, 0, 0);", "a surface object is used as a texture"},
                 {"assert(n == 5);", "the assertion 'n == 5' failed"},
                 {"if (n) __trap();", "__trap() was called"}});
}

TEST_CASE("So are strays in shared and local memory, and through a pointer that is chosen at run time")
{
    checkErrors(
        {{"__shared__ int s[4]; s[4 * n] = 1; __syncthreads(); hits[0] = s[n];", "a write is outside shared memory"},
         {"__shared__ int s[4]; atomicAdd(s + 4 * n, 1); __syncthreads(); hits[0] = s[n];",
          "a write is outside shared memory"},
         {"__shared__ short s[3]; s[5 * n] = 1; __syncthreads(); hits[0] = s[n];", "a write is outside shared memory"},
         {"__shared__ float2 s[2][2]; s[2 * n][0] = pairs[0]; __syncthreads(); pairs[0] = s[n][n];",
          "a write is outside shared memory"},
         {"int own[4] = {}; own[4 * n] = 1; hits[0] = own[n];", "a write is outside local memory"},
         {"(n ? hits : before)[2] = 1;", "a write is outside "},
         {"int* both[] = {before, hits}; both[n][2] = 1;", "a write is outside "},
         {"memset(hits, 0, 9 * n);", "a write is "},
         {"atomicMax(hits + 2 * n, 1);", "a write is outside 'hits', at index 2 of 2"},
         {"atomicExch(reinterpret_cast<unsigned long long*>(hits) + n, 1ull);",
          "a write is outside 'hits', at index 2 of 2"},
         {"reinterpret_cast<int4*>(hits)[n - 1] = make_int4(n, n, n, n);", "a write is "},
         {"reinterpret_cast<double*>(pairs)[n] = 1;", "a write is outside 'pairs', at index 1 of 1"}});
}

TEST_CASE("So are far strays, and those in variables", "[software]")
{
    checkErrors({{"hits[-n] = 1;", "a write is outside 'hits', at index -1 of 2"},
                 {"hits[100000 * n] = 1;", "a write is outside 'hits', at index 100000 of 2"},
                 {"hits[(1ll << 44) * n] = 1;", "a write is outside "},
                 {"reinterpret_cast<int*>(n - 1ull)[4] = 1;", "a write is outside all memory"},
                 {"extern __shared__ int d[]; d[n] = 1; __syncthreads(); hits[0] = d[0];", "a write is outside "},
                 {"table[1000 * n] = 1;", "a write is outside the file's variables"}});
}

TEST_CASE("A stray write changes nothing in or around its buffer")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages quiet;
    const std::string text =
        wrong("hits[n + 1] = 1; printf(\"%d %d %d %d %d\", before[0], before[1], hits[0], hits[1], given[0]);");
    if (backendUnderTest() != osgCuda::Backend::Cpu) // There a thread stops at once.
        CHECK(render(text, {}).out == "7 7 7 7 7");
    CHECK(render(text, {}).status == 3);
}

TEST_CASE("Threads that return before a barrier do not hold up the others, with or without a report")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages messages;
    const std::string text =
        wrong("const int x = given[threadIdx.x == 40 ? 2 : 0]; if (x < 7 || threadIdx.x % 3 == n) return; "
              "__syncthreads(); atomicAdd(hits, x);",
              "block = [64]\ngrid = [1]");
    CHECK(valuesOf<int>(*runPipeline(text, {"hits"}, 1).buffers.at("hits")) == std::vector{7 + 7 * (64 - 21), 7});
    CHECK(messages.all().size() == 1);
}

TEST_CASE("A long loop is stopped at the time limit")
{
    // It would end by itself within a second.
    const std::string turns = backendUnderTest() == osgCuda::Backend::Cpu ? "1000000" : "30000";
    const std::string text = wrong("for (int i = 0; i < " + turns + "; i += n) atomicAdd(hits, atomicAdd(before, 0));");
    const Ran ran = render(text, {"--time-limit", "0.000001"});
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("a.osgcuda:12: one thread has run for the time limit of 1e-06 s"));
    CHECK(render(text, {}).status == 0);
}

TEST_CASE("A clock that wraps stops no loop", "[software]")
{
    const Node node =
        pixelNode(nullptr, sized(32, 32),
                  "float x = pixel.x;\n#pragma unroll 1\nfor (int i = 0; i < 15000; ++i) x = sqrtf(x + 1); return x;");
    node->setChecked(true);
    Rig rig;
    rig.add({node});
    rig.frames();
    // llvmpipe's has 32 bits of nanoseconds.
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(std::int64_t{1} << 32U);
    while (std::chrono::steady_clock::now() < end)
        rig.frames();
    node->flushResults();
    CHECK(errorOf(*node) == "no error");
}

TEST_CASE("A kernel that crashes the command is named in its last line", "[cpu]")
{
    const Variable asFlagsSay("OSGCUDA_CHECKED", "");
    for (const char* body : {"hits[0] = 7 / (n - 1);", "hits[(1ll << 44) * n] = 1;", "hits[0] = deeper(n, hits);"}) {
        const Ran ran = render(wrong(body, "block = [1]\ngrid = [9]"), {"--unchecked"});
        CHECK(ran.status == 3);
        CHECK_THAT(ran.err, has("pass 1 (k) has crashed"));
    }
}

TEST_CASE("What checks do not cover is said once", "[callback]")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages messages;
    const Node node = new osgCuda::KernelNode;
    node->addPass(osgCuda::callback([](osgCuda::PassContext&) {}).runsOnCpu());
    Rig rig;
    rig.add({node});
    rig.frames(3);
    CHECK(messages.all() == std::vector<std::string>{"osgCuda: pass 1 (callback): checks do not cover a callback\n"});
}

TEST_CASE("A kernel with more resources than checks can tell apart says so", "[cpu]")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages messages;
    std::string buffers = "[buffers]\nout = { type = 'int', count = 1 }\n";
    std::string parameters;
    std::string args;
    for (int i = 0; i < 63; ++i) {
        const std::string name = "b" + std::to_string(i);
        buffers += name + " = { type = 'int', values = [1] }\n";
        parameters += ", int* " + name;
        args += ", '" + name + "'";
    }
    runPipeline(buffers + "[[pass]]\ncode = '__global__ void k(int* out" + parameters +
                    ") { *out = *b62; }'\nkernel = 'k'\noutput = 'out'\nargs = ['out'" + args + "]",
                {"out"});
    REQUIRE(messages.all().size() == 1);
    CHECK_THAT(messages.all()[0], has("more than 63 images and buffers"));
}

TEST_CASE("A report names the thread that strayed")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    CHECK_THAT(errorOfPipeline(wrong("hits[threadIdx.x == 2 && blockIdx.y == 1 && threadIdx.y == 1 ? 2 : 0] = 1;",
                                     "block = [4, 2]\ngrid = [2, 2]")),
               has("at index 2 of 2, in thread (") && (has("(2, 3, 0)") || has("(6, 3, 0)")));
}

TEST_CASE("A read outside gives 0 and one warning, and when strict an error")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const Messages messages;
    const std::string text = wrong("hits[0] = 5 + given[n + 1];");
    const osgCuda::Results results = runPipeline(text, {"hits", "before"}, 3);
    CHECK(valuesOf<int>(*results.buffers.at("hits")) == std::vector{5, 7});
    CHECK(valuesOf<int>(*results.buffers.at("before")) == std::vector{7, 7});
    REQUIRE(messages.all().size() == 1);
    CHECK_THAT(messages.all()[0], has("test.osgcuda:12: a read is outside 'given', at index 2 of 2"));
    CHECK(render(text, {}).status == 0);
    CHECK(render(text, {"--strict"}).status == 3);
}

TEST_CASE("A write to what is no output is one warning, and when strict an error")
{
    const Variable asFlagsSay("OSGCUDA_CHECKED", "");
    const std::string text = wrong("if (n) given[0] = 1;");
    const Ran warned = render(text, {});
    CHECK(warned.status == 0);
    CHECK_THAT(warned.err, has("a.osgcuda:12: it writes 'given', which the pass does not list as output"));
    CHECK(std::count(warned.err.begin(), warned.err.end(), '\n') == 1);
    CHECK(render(text, {"--strict"}).status == 3);
    CHECK(render(text, {"--unchecked"}).err.empty());
    CHECK(render(wrong("if (!n) given[0] = 1;"), {"--strict"}).err.empty());
}

TEST_CASE("A strict check names the first pass and element with NaN or infinity")
{
    const std::string pixels =
        "[images]\nroot = { format = 'rg16f', size = [3, 2] }\n[[pass]]\npixel = 'make_float2(1, "
        "sqrtf(pixel.x * pixel.y == 2 ? -1 : 1))'\noutput = 'root'\n[[pass]]\npixel = 'root'\noutput = 'result'";
    CHECK(render(pixels, {}).err.empty());
    const Ran ran = render(pixels, {"--strict"});
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("pass 1 (pixel): it leaves NaN in 'root', at pixel (2, 1)"));
    CHECK_THAT(render(wrong("pairs->y = 1.0f / (n - 1);"), {"--strict"}).err,
               has("it leaves infinity in 'pairs', at index 0"));
}

TEST_CASE("A division by zero, an endless loop and an endless recursion are reported at their line", "[cpu]")
{
    for (const auto& [body, cause] :
         Cases{{"hits[0] = 7 / (n - 1);", "a.osgcuda:12: an integer is divided by zero"},
               {"hits[0] = 7ull % (n - 1);", "a.osgcuda:12: an integer is divided by zero"},
               {"while (n) atomicAdd(hits, 1);", "a.osgcuda:12: one thread has run for the time limit of 0.2 s"},
               {"while (n) __syncthreads();", "a.osgcuda:12: one thread has run for the time limit"},
               {"hits[0] = deeper(n, hits);", "a.osgcuda:10: the stack overflows"}}) {
        const Ran ran = render(wrong(body, "block = [64]\ngrid = [3]"), {"--time-limit", "0.2"});
        INFO(body);
        CHECK(ran.status == 3);
        CHECK_THAT(ran.err, has(cause));
    }
}

TEST_CASE("A loop that the compiler has emptied is stopped, and so is one with no hook in it", "[cpu]")
{
    const std::string cause = "one thread has run for the time limit of 0.1 s";
    for (const std::string loop : {"while (true) {}", "int s = 0; for (unsigned i = 5; i >= 0; --i) s += i; *hits = s;",
                                   "float s = 0; for (int i = 0; i < n;) s += 1; __syncthreads(); *hits = s;"}) {
        const Ran ran = render(wrong(loop + " // OSGCUDA_CPU", "block = [1024]\ngrid = [3]"), {"--time-limit", "0.1"});
        INFO(loop);
        CHECK(ran.status == 3);
        CHECK_THAT(ran.err, has("pass 1 (k): ") && has(cause)); // g++ keeps no line for such a loop.
    }
    // A limit that is set would bring the hooks.
    const Ran ran = render("[[pass]]\npixel = 'float x = 0; while (x < 2) x = sinf(x + pixel.x); return x;'\n"
                           "output = 'result'",
                           {});
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("a.osgcuda:2: one thread has run for the time limit of 10 s"));
}

TEST_CASE("An edit that faults is one report, while the last good kernel runs on; mending it resumes")
{
    const Messages messages;
    const Folder folder;
    const auto save = [&](const std::string& body) {
        folder.write("k.cu", "__global__ void k(uchar4* out)\n{\n" + body + "\n}\n");
    };
    save("out->x = 10;");
    const Node node = new osgCuda::PostProcessNode;
    node->loadPipeline(
        folder.write("a.osgcuda", "[[pass]]\nsource = 'k.cu'\nkernel = 'k'\nargs = ['result']\noutput = 'result'"));
    node->setAutoReload(true);
    Rig rig(1, 1);
    rig.add({node});
    const auto comesToShow = [&](int red, bool withError) {
        return eventually([&] {
            rig.frames();
            return rig.pixel(0, 0)[0] == red && node->getError().has_value() == withError;
        });
    };
    REQUIRE(comesToShow(10, false));
    save("out->x = 20; out[1].x = 1;");
    REQUIRE(comesToShow(10, true));
    rig.frames(5);
    CHECK_THAT(errorOf(*node), has("k.cu:3: a write is outside 'result', at index 1 of 1"));
    save("out->x = 30;");
    CHECK(comesToShow(30, false));
    CHECK(messages.all().size() == 1);
}

TEST_CASE("A kernel without pointers has its divisions, arrays and time checked", "[cpu]")
{
    const auto pixels = [](const std::string& code) { return "[[pass]]\npixel = '" + code + "'\noutput = 'result'"; };
    CHECK_THAT(render(pixels("1.0f * (7 / pixel.x)"), {}).err,
               has("a.osgcuda:2: an integer is divided by zero, in thread (0, 0, 0)"));
    CHECK_THAT(render(pixels("float a[3] = {}; a[3 + pixel.x] = 1; return a[pixel.y];"), {}).err,
               has("a.osgcuda:2: a write is outside local memory"));
    CHECK_THAT(
        render(pixels("float x = 0; while (x < 2) x = sinf(x + pixel.x); return x;"), {"--time-limit", "0.1"}).err,
        has("the time limit of 0.1 s"));
}
