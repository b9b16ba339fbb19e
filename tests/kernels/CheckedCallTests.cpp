// Mistakes in what a kernel calls, and in its stack. CheckTests.cpp has those in its own accesses.
#include "support/Command.h"

namespace {

/// One block runs the kernel k(text, n) of that code. `n` is 1, and `text` holds "A" and two more zeros.
Ran runCode(const std::string& code, Words options = {}, int threads = 1)
{
    const Variable asFlagsSay("OSGCUDA_CHECKED", "");
    const Folder folder;
    folder.write("k.cu", code);
    options.insert(
        options.begin(),
        {"render", "--size", "1x1", "-o", folder / "a.npy",
         folder.write("a.osgcuda", "buffers.text = { type = 'char', values = [65, 0, 0], persistent = true }\n"
                                   "[[pass]]\nsource = 'k.cu'\nkernel = 'k'\nargs = ['text', 1]\n"
                                   "output = 'text'\ngrid = [1]\nblock = [" +
                                       std::to_string(threads) + "]")});
    return osgcuda(options);
}

/// It is in line 5 of k.cu.
Ran runBody(const std::string& body, const Words& options = {}, int threads = 1)
{
    return runCode(R"(__device__ int wide(int n) { return n < 2 ? n : wide(n - 1) ^ wide(n - 2) * 3; }
__device__ int halved(int n) { return n / 2; }
__device__ __noinline__ void fill(int* p, int step, int count) { for (int i = 0; i < count; ++i) p[i * step] = i; }
__global__ void k(char* text, int n) {
)" + body + "\n}",
                   options, threads);
}

void checkFault(const Ran& ran, const std::string& report)
{
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("pass 1 (k): ") && has(report) && has(", in thread (0, 0, 0) of the grid"));
}

/// What only the cpu backend's way from source compiles, so that it cannot leave the file to the way from PTX.
const std::string fromSource = "\nstatic_assert(OSGCUDA_CPU);";
const std::vector<std::string> bothWays{"", fromSource};
const std::string unfitPrint = "k.cu:5: printf's format asks for a string or value that is not there";

} // namespace

TEST_CASE("A string for printf is checked, wherever it lies", "[callback]")
{
    for (const std::string& way : backendUnderTest() == osgCuda::Backend::Cpu ? bothWays : Words{""}) {
        // CUDA pads an allocation, so this stays in the process's memory.
        checkFault(runBody(R"(printf("%c%%s %*f %s", 65, 3, 1.0, text + 3 * n);)" + way), unfitPrint);
        checkFault(runBody(R"(printf("%*s", 2, text + 3 * n);)" + way), unfitPrint);

        const Ran ran =
            runBody(R"(__shared__ char s[2]; s[0] = 66; s[n] = 0; char own[3] = {}; own[n - 1] = 67; )"
                    R"(printf("%d%s %*.1f%%s %lld%2s%.1s%s", n, text, 4, 0.5, 7ll, s, own, n ? "D" : "E");)" +
                    way);
        CHECK(ran.out == "1A  0.5%s 7 BCD");
        CHECK(ran.err.empty());

        const Ran unread = runBody(R"(printf(&"%s%d"[2 * n], 7); printf("[%.*s]", n - 1, text + 3); )"
                                   R"(printf(n > 1 ? "%s" : "%d", n);)" +
                                   way);
        CHECK(unread.out == (backendUnderTest() == osgCuda::Backend::Cpu ? "7[]1" : "7[%.*s]1")); // CUDA has no .*
        CHECK(unread.err.empty());
    }
}

TEST_CASE("A number for a string, and a format without its values, are errors at their line", "[cpu]")
{
    for (const std::string& way : bothWays)
        checkFault(runBody(R"(printf("%s\n", 1ll * n);)" + way), unfitPrint);
    checkFault(runBody(R"(printf("%d\n");)"), unfitPrint);
    checkFault(runBody(R"(printf("a%n", 1ll * n);)" + fromSource), unfitPrint);
    // A GPU has no wide strings.
    CHECK(runBody(R"(printf("%S %ls", n, text);)").status == 0);
}

TEST_CASE("The heap and a format that is no literal are said to have no check", "[callback]")
{
    const auto [body, gap] = GENERATE(table<std::string, std::string>(
        {{"char* p = new char[2]; p[n] = 1; *text = p[text[1] + 1]; delete[] p;", "memory from malloc or new"},
         {"printf(text);", "a printf with no literal format"}}));
    const Ran ran = runBody(body);
    CHECK(ran.status == 0);
    CHECK_THAT(ran.err, has("pass 1 (k): checks do not cover " + gap + ", at ") && has("k.cu:5"));
}

TEST_CASE("A recursion with no loop is stopped at the time limit", "[cpu]")
{
    for (const std::string& way : bothWays)
        checkFault(runBody("*text = wide(46 * n);" + way, {"--time-limit", "0.01"}),
                   "k.cu:1: one thread has run for the time limit of 0.01 s");
    const Ran ran = runBody(R"(printf("%d", wide(5 * n));)");
    CHECK(ran.out == "7"); // 0, 1, 1, 2, 1, 7
    CHECK(ran.err.empty());
}

TEST_CASE("Calls that are no recursion are not timed", "[cpu]")
{
    std::string calls;
    for (int i = 0; i < 100; ++i)
        calls += "fill(own, n, n); ";
    // Its loops take too few turns to look at the clock, and the block makes 100,000 calls.
    const Ran ran = runBody("int own[1]; __syncthreads(); " + calls + "*text = *own;", {"--time-limit", "1e-9"}, 1000);
    CHECK(ran.err.empty());
}

TEST_CASE("No thread of a block goes on after one has failed", "[cpu]")
{
    for (const Words& options : {Words{}, Words{"--unchecked"}}) {
        const Ran ran = runBody("__shared__ int s[32]; s[threadIdx.x] = n; assert(threadIdx.x != 5); __syncthreads(); "
                                R"(printf("on"); *text = 100 / s[31];)" +
                                    fromSource,
                                options, 32);
        CHECK(ran.out.empty());
        CHECK_THAT(ran.err, has("assertion 'threadIdx.x != 5' failed"));
    }
}

TEST_CASE("A call through a pointer must lead to a function", "[cpu]")
{
    const std::string table = "static int (*all[])(int) = {wide, halved, nullptr}; ";
    CHECK(runBody(table + R"(printf("%d", all[n](14));)").out == "7");
    checkFault(runBody(table + "*text = all[2 * n](1);"), "k.cu:5: a call through a pointer leads to no function");
}

TEST_CASE("A local array that no stack holds is refused", "[cpu]")
{
    const auto withFloats = [](const std::string& count, const std::string& between) {
        return "float a[" + count + "]; for (int i = 0; i < " + count + "; i += 500 * n) a[i] = i; " + between +
               R"(printf("%g", a[1000 * n]);)";
    };
    for (const std::string& way : bothWays) {
        for (const std::string& body : {withFloats("3840 * 2160", ""), withFloats("200000", "__syncthreads(); ")}) {
            // Where both ways refuse, the message is that of the way from PTX.
            const Ran ran = runBody(body + (way.empty() ? "" : " // OSGCUDA_CPU"));
            CHECK(ran.status == 2);
            CHECK_THAT(ran.err, has("k.cu") && has("bytes of local memory") && has("buffer"));
        }
        CHECK(runBody(withFloats("200000", "") + way).out == "1000");
    }
}

TEST_CASE("A local array is checked in the functions that it is passed to", "[cpu]")
{
    // With a second caller, the compiler cannot tell that the pointer is to local memory.
    for (const std::string other : {"", "fill(reinterpret_cast<int*>(text), 1, n - 1); "}) {
        const auto filled = [&](const std::string& how) {
            return runBody(other + "int own[3]; fill(own, " + how + R"(); printf("%d", own[2 * n]);)");
        };
        CHECK(filled("n, 3 * n").out == "2");
        for (const char* how : {"n, 20 * n", "n, 40000 * n", "-n, 400 * n"})
            checkFault(filled(how), "k.cu:3: a write is outside ");
    }
}

TEST_CASE("A local array's end is known however its address travels")
{
    const std::string functions =
        "struct Three { char a[3]; }; __device__ __noinline__ void set(char* p, int i) { p[i] = 66; } "
        "__device__ __noinline__ void relay(char* p, int i) { char b[3] = {}; set(b, i & 1); set(p, i); *p += b[0]; } "
        "__device__ __noinline__ char inner(int i) { char b[3] = {}; set(b, i); return b[i & 1]; } "
        "__device__ __noinline__ char copied(Three t, int i) { set(t.a, i); return t.a[i & 1]; }";
    // A frame is padded to 8 bytes, so the fourth is the thread's own.
    const std::string body = GENERATE(
        "char a[3] = {}; set(a, I); *text = a[n];", "char a[3] = {}; set(text + 1, n); set(a, I); *text = a[n];",
        "char a[3] = {}; relay(a, I); *text = a[n];", "*text = inner(I);", "*text = copied({{1, 2, 3}}, I);");
    INFO(body);
    const auto runWith = [&](const std::string& index) {
        return runCode(functions + "\n__global__ void k(char* text, int n) { const int I = " + index + "; " + body +
                       "}");
    };
    const Ran inside = runWith("n");
    CHECK(inside.err.empty());
    CHECK(inside.status == 0);
    if (backendUnderTest() != osgCuda::Backend::Gl) // There, all frames are one piece of memory.
        checkFault(runWith("3 * n"), "k.cu:1: a write is outside ");
}

TEST_CASE("A local address that is stored in the kernel's own frame is checked when it comes back", "[cpu]")
{
    const auto writeAt = [](const std::string& offset) {
        return runCode(
            R"(__global__ void k(char* text, int n) { asm volatile("{ .local .align 8 .b8 own[16]; )"
            R"(.reg .b64 p; mov.u64 p, own; st.local.u64 [p], p; ld.volatile.local.u64 p, [p]; st.local.u32 [p+)" +
            offset + R"(], %0; }" :: "r"(n)); })");
    };
    CHECK(writeAt("12").err.empty());
    checkFault(writeAt("16"), "k.cu:1: a write is outside local memory");
}

TEST_CASE("A __grid_constant__ can be read through a pointer, and opens no other memory")
{
    const auto filling = [](const std::string& count, const std::string& then) {
        return runCode(R"(__device__ __noinline__ int at(const int* p, int i) { return p[i]; } // __CUDA_ARCH__
__device__ __noinline__ void fill(int* p, int count) { for (int i = 0; i < count; ++i) p[i] = 7; }
__global__ void k(char* text, const __grid_constant__ int n) {
    int own[3]; fill((int*)text, n - 1); fill(own, )" +
                       count + "); *text = at(&n, text[1]) + at(own, n); " + then + "}");
    };
    const Ran ran = filling("3 * n", R"(printf("%d", *text);)");
    CHECK(ran.err.empty());
    CHECK(ran.out == "8");
    if (backendUnderTest() == osgCuda::Backend::Cpu)
        checkFault(filling("40 * n", ""), "k.cu:2: a write is outside ");
}

TEST_CASE("A trap that the compiler has set is told from the user's", "[software]")
{
    checkFault(runBody("char* none = nullptr; if (n) *none = 1;"),
               "k.cu:5: a trap was reached, such as the compiler sets");
    checkFault(runBody("if (n) __trap();"), "k.cu:5: __trap() was called");
}

TEST_CASE("A literal prints under checks with no warning")
{
    const Ran ran = runBody(R"(printf(n ? "%d" : "%x", 10); printf("%s", "!");)");
    CHECK(ran.out == "10!");
    CHECK(ran.err.empty());
}
