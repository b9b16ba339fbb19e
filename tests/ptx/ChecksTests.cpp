// The checks that are added to PTX, proved with no GPU: ptxas takes the result, and it runs on gl, whose own checks
// report whatever ours let through.
#include "backend/cuda/Nvrtc.h"
#include "ptx/Checks.h"
#include "ptx/Parser.h"
#include "support/Command.h"

#include <osgCuda/kernels/Texel.h>

#include <regex>

namespace {

namespace ptx = osgCuda::detail::ptx;

ptx::CheckedPtx withChecks(const std::string& code)
{
    osgCuda::detail::KernelSource source;
    source.code = code;
    source.origin = {"k.cu", 1};
    source.includeDirs = {"."};
    return ptx::addChecks(osgCuda::detail::Nvrtc("compute_80").compile(source).code, "k.ptx");
}

void checkThatItAssembles(const ptx::CheckedPtx& checked)
{
    const Folder folder;
    const Ran ran = run({PTXAS, "-O0", "-arch=sm_80", folder.write("k.ptx", checked.text), "-o", folder / "k.cubin"});
    INFO(ran.err);
    CHECK(ran.status == 0);
    CHECK_FALSE(std::regex_search(checked.text, std::regex(R"(\btrap\b|__assertfail,)")));
}

struct Outcome
{
    std::vector<int> hits;
    std::vector<std::pair<ptx::Site::Kind, int>> events; ///< With their details.
};

/// One thread runs `body`, with `n` at 1, four sevens in `hits` and `given`, and 8 bytes of dynamic shared memory.
Outcome outcomeOf(const std::string& body, bool isVolume = false)
{
    const ptx::CheckedPtx checked = withChecks("__constant__ int fixed[2] = {1, 2}; extern \"C\" __global__ void "
                                               "k(int* hits, int* given, cudaSurfaceObject_t image, "
                                               "unsigned* report, int n) {" +
                                               body + "}");
    checkThatItAssembles(checked);
    const auto address = [](std::size_t parameter) {
        return ptx::baseOf(ptx::FirstResource + static_cast<unsigned>(parameter));
    };
    using Row = ptx::Table::Row;
    const std::array<Row, 3> rows{
        {{address(0), 16, Row::Buffer, 0},
         {address(1), 16, Row::Buffer | Row::ReportsWrites, 1},
         {address(2), 0, Row::Surface | (isVolume ? 2U : 1U) << Row::ImageKindShift | 2U << Row::DepthShift, 2, 12,
          1}}};
    auto table = osgCuda::detail::bitCast<std::array<std::uint32_t, 8>>(ptx::Table::Header{0, 5000, 8, 8});
    std::string words = osgCuda::detail::listed(table);
    for (const ptx::ArgumentWord& word : checked.words.at("k"))
        words += ", " + osgCuda::detail::listed(osgCuda::detail::bitCast<decltype(table)>(
                            word.parameter < 3 ? rows.at(word.parameter) : Row{}));

    // gl follows no pointer out of memory, and has no clock in nanoseconds.
    std::string text = std::regex_replace(checked.text, std::regex(R"(ld.const.u64 (%osg_.64), \[osgcuda_checks\])"),
                                          fmt::format("mov.u64 $1, {}", address(3)));
    text =
        std::regex_replace(text, std::regex("mov.u64 %osg_t64, %globaltimer"), "add.u64 %osg_t64, %osg_started, 9000");
    const Folder folder;
    folder.write("k.ptx", text);
    succeed({"render",
             folder.write("a.osgcuda", R"([images]
image = { format = "r32f", size = [3, 1)" + std::string(isVolume ? ", 2" : "") +
                                           R"(] }
[buffers]
hits = { type = "int", values = [7, 7, 7, 7] }
given = { type = "int", values = [7, 7, 7, 7] }
report = { type = "int", count = 15 }
table = { type = "uint", values = [)" + words +
                                           R"(] }
[[pass]]
source = "k.ptx"
kernel = "k"
args = ["pointer:hits", "pointer:given", "surface:image", "pointer:report", "int:1"]
output = ["hits", "given", "image", "report"]
constants = { osgcuda_checks = "table" }
shared_bytes = 8
block = [1]
grid = [1])"),
             "--backend", "gl", "--unchecked", "--size", "1x1", "--save", "hits=" + folder / "hits.npy", "--save",
             "report=" + folder / "report.npy"});

    Outcome outcome{valuesOf<int>(*osgCuda::readArray(folder / "hits.npy")), {}};
    const std::vector<int> report = valuesOf<int>(*osgCuda::readArray(folder / "report.npy"));
    for (std::size_t at = 0; at < report.size(); at += 5)
        if (report[at] != 0)
            outcome.events.emplace_back(checked.sites.at(static_cast<std::size_t>(report[at] - 1)).kind,
                                        report[at + 1]);
    return outcome;
}

} // namespace

TEST_CASE("A stray does not happen, and is reported with its offset")
{
    using Site = ptx::Site;
    const auto [body, kind, detail, first] = GENERATE(table<std::string, Site::Kind, int, int>(
        {{"hits[4 * n] = 1;", Site::StrayWrite, 16, 7},
         {"atomicAdd(hits - n, 1);", Site::StrayWrite, -4, 7},
         {"*reinterpret_cast<int*>(reinterpret_cast<char*>(hits) + n) = 1;", Site::StrayWrite, 1, 7},
         {"hits[0] = given[n] + given[n + 1] + given[n + 2] + given[n + 3];", Site::StrayRead, 16, 21},
         {"hits[0] = 5 + fixed[2 * n];", Site::StrayRead, 8, 5},
         {"hits[0] = 5 + fixed[n * (1ll << 31)];", Site::StrayRead, 0, 5},
         {"given[n] = 1;", Site::ReportedWrite, 1, 7},
         {"__shared__ int s[4]; s[4 * n] = 1; s[n] = 2; __syncthreads(); hits[0] = s[2 * n - 1];", Site::StrayWrite, 16,
          2},
         {"extern __shared__ int d[]; d[n] = 3; __syncthreads(); hits[0] = d[n] + d[2 * n];", Site::StrayRead, 8, 3},
         {"int own[4] = {}; own[4 * n] = 1; hits[0] = own[n];", Site::StrayWrite, 16, 0},
         {"surf2Dwrite(1.0f, image, 12 * n, 0);", Site::OutsideImage, 2, 7},
         {"surf2Dwrite(1.0f, image, n, 0);", Site::Said, -1, 7},
         {"surf3Dwrite(1.0f, image, 0, 0, 2 * n);", Site::OutsideImage, 2, 7},
         {"surf2DLayeredwrite(1.0f, image, 0, 0, n);", Site::Said, -1, 7},
         {"hits[0] = 7 + int(tex2D<float>(image, 0, 0));", Site::Said, -1, 7},
         {"assert(n == 5); hits[0] = 1;", Site::Assertion, -1, 7},
         {"if (n) __trap(); hits[0] = 1;", Site::Said, -1, 7},
         {"for (int i = 0; i < 20000; i += n) atomicAdd(hits + 1, 0); hits[0] = 1;", Site::TimeLimit, -1, 7}}));
    INFO(body);
    const Outcome outcome = outcomeOf(body, body.rfind("surf3D", 0) == 0);
    CHECK(outcome.hits == std::vector{first, 7, 7, 7});
    REQUIRE(outcome.events.size() == 1);
    CHECK(outcome.events[0].first == kind);
    CHECK((detail == -1 || outcome.events[0].second == detail));
}

TEST_CASE("What is inside goes on as before")
{
    const Outcome outcome = outcomeOf("(n ? hits : given)[3 * n] = given[n] + given[n + 1] + given[n + 2] + fixed[n]; "
                                      "surf2Dwrite(1.0f, image, 8 * n, 0);");
    CHECK(outcome.hits == std::vector{7, 7, 7, 23});
    CHECK(outcome.events.empty());
    CHECK(outcomeOf("surf3Dwrite(1.0f, image, 8, 0, n);", true).events.empty());
}

TEST_CASE("The lines of inlined functions survive between neighbours")
{
    checkThatItAssembles(withChecks(
        "__device__ int at(const int* p) { return *p; }\n__device__ int two(const int* p) { return at(p) * at(p + 1); "
        "}\n"
        "__global__ void k(int* p) {\nint a = p[9];\na += two(p);\np[0] = a + two(p + 2) + max(at(p + 4), a); }"));
}

TEST_CASE("What checks a printf assembles, and one without strings needs no search")
{
    const auto printing = [](const std::string& arguments) {
        ptx::CheckedPtx checked = withChecks("__global__ void k(char* p, int n) { printf(" + arguments + "); }");
        checkThatItAssembles(checked);
        CHECK(checked.gap.empty());
        return checked;
    };
    CHECK(printing(R"("%d %s %s", n, p, "a")").firstResourceRow.has_value());
    CHECK_FALSE(printing(R"("%d %%s", n)").firstResourceRow.has_value());
    CHECK(printing(R"("%d")").sites.size() == printing(R"("d")").sites.size() + 1);
}

TEST_CASE("A string is said to have no check after a field that CUDA's printf lacks")
{
    const auto gapOf = [](const std::string& arguments) {
        return withChecks("__global__ void k(char* p, int n) { printf(" + arguments + "); }").gap;
    };
    for (const char* arguments : {R"("%zu %s", sizeof n, p)", R"("%.*f %s", n, 0.5, p)", R"("%y %s", p)"})
        CHECK_THAT(gapOf(arguments), has("a %s after a field that CUDA's printf lacks"));
    for (const char* arguments : {R"("%s %zu", p, sizeof n)", R"("%*.2f %llu %s", n, 0.5, 1ull, p)"})
        CHECK(gapOf(arguments).empty());
}

TEST_CASE("Every form of function and call takes the list of local variables")
{
    const ptx::CheckedPtx checked = ptx::addChecks(R"(.version 7.3
.target sm_80
.address_size 64
.func bare;
.func empty( /* ) */ ) { ret; }
.func (.param .b32 r) full(.param .b32 a) { st.param.b32 [r], 1; ret; }
.func bare { ret; }
.func alike(); .alias alike, empty;
.entry k(.param .b64 p) {
.reg .b64 %f; .param .b32 a; .param .b32 r;
call bare; call alike, (); call.uni empty, (); st.param.b32 [a], 1; call (r), full, (a);
none: .callprototype _; some: .callprototype (.param .b32 _) _ (.param .b32 _);
mov.u64 %f, bare; call %f, none; mov.u64 %f, full; st.param.b32 [a], 1; call (r), %f, (a), some;
})",
                                                   "k.ptx");
    checkThatItAssembles(checked);
    CHECK(ptx::parse(checked.text, "k.ptx").functions.at("full").parameters.size() == 2);
}

TEST_CASE("Local memory that is passed on leaves no gap, unless it is from alloca")
{
    const auto gapOf = [](const std::string& declaration) {
        const ptx::CheckedPtx checked = withChecks("__device__ __noinline__ void set(int* p, int i) { p[i] = 1; }\n"
                                                   "__global__ void k(int* out, int n) {\n" +
                                                   declaration + " set(own, n); set(out, n); *out = own[out[1]]; }");
        checkThatItAssembles(checked);
        return checked.gap;
    };
    CHECK(gapOf("int own[4] = {};").empty());
    CHECK_THAT(gapOf(R"(int* own; asm volatile("alloca.u64 %0, 16; cvta.local.u64 %0, %0;" : "=l"(own));)"),
               has("memory from alloca, at ") && has("k.cu:3"));
}

TEST_CASE("A pointer that cannot be followed is searched for, and what has no check is named")
{
    const ptx::CheckedPtx checked = withChecks(R"(__device__ int* kept; struct Big { int a[9]; };
__device__ __noinline__ int deeper(int n, const int* p) { return n == 0 ? 0 : deeper(n - 1, p) * *p + n; }
__global__ void k(char* out, cudaSurfaceObject_t* images, const __grid_constant__ Big big, int n) {
    switch (n) { case 0: *kept = 1; break; case 1: out[n] = out[9]; break; case 2: surf2Dwrite(1, images[n], 0, 0); }
    printf("%d", deeper(n, big.a));
})");
    checkThatItAssembles(checked);
    CHECK(checked.firstResourceRow.has_value());
    CHECK_THAT(checked.gap, has("the stack of a recursion, at ") && has("k.cu:2"));
}
