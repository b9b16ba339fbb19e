#include "backend/Cache.h"
#include "support/Catch.h"
#include "support/Host.h"

#include <atomic>

using namespace osgCuda::detail;
namespace fs = std::filesystem;

namespace {

struct CountingCompiler : Compiler
{
    std::string version = "1";
    mutable std::atomic<int> runs{0};

    std::string identity() const override { return version; }

    Binary compile(const KernelSource& source) const override
    {
        ++runs;
        return {std::string("\0\n", 2) + source.code, {"symbol"}, {"signature"}, {}};
    }
};

struct Fixture
{
    Folder folder;
    Variable home{"XDG_CACHE_HOME", folder / "cache"};
    CountingCompiler compiler;
    KernelSource source{"#include \"a.h\"\n", {"k.cu", 1}, false, {}, {folder / "first", folder / "second"},
                        {{"k", {}}},          {}};

    /// Whether that took a compile. The result is right either way.
    bool compiles()
    {
        const int before = compiler.runs;
        const Binary binary = compileCached(compiler, source);
        CHECK(binary.code == std::string("\0\n", 2) + source.code);
        CHECK((binary.kernels.at(0) == "symbol" && binary.signatures.at(0) == "signature"));
        return compiler.runs > before;
    }
};

} // namespace

TEST_CASE_METHOD(Fixture, "The cache is keyed by source, includes, options and compiler")
{
    folder.write("second/a.h", "#  include <deep/b.h>");
    folder.write("second/deep/b.h", "1");
    const std::vector<std::function<void()>> changes{
        [] {},
        [&] { source.code += "//"; },
        [&] { folder.write("second/deep/b.h", "2"); },
        [&] { folder.write("first/a.h", "now this one is found"); },
        [&] { source.defines["N"] = "3"; },
        [&] { source.kernels[0].name = "k<2>"; },
        [&] { compiler.version = "2"; },
    };
    for (const auto& change : changes) {
        change();
        CHECK(compiles());
        CHECK_FALSE(compiles());
    }
    source.code = "#include HEADER";
    CHECK((compiles() && compiles()));
}

TEST_CASE_METHOD(Fixture, "A damaged entry costs one compile")
{
    compiles();
    const std::string entry = "cache/osgcuda/" + folder.names("cache/osgcuda").at(0);
    const std::string whole = contentOf(folder / entry);
    for (const std::string& damaged :
         {std::string(), whole.substr(0, whole.size() - 1), whole.substr(0, whole.size() - 1) + "?"}) {
        folder.write(entry, damaged);
        CHECK(compiles());
        CHECK_FALSE(compiles());
    }
}

TEST_CASE_METHOD(Fixture, "The cache is private, and one that is not, or cannot be written, goes unused")
{
    compiles();
    CHECK(fs::status(folder / "cache/osgcuda").permissions() == fs::perms::owner_all);
    fs::permissions(folder / "cache/osgcuda", fs::perms::all);
    CHECK(compiles());
    CHECK_THAT(describeCache(), has("off"));

    const Variable file("XDG_CACHE_HOME", folder.write("a file", ""));
    CHECK((compiles() && compiles()));
}

TEST_CASE_METHOD(Fixture, "Several processes fill one cache at once")
{
    std::vector<std::unique_ptr<Process>> processes(4);
    for (auto& process : processes)
        process = std::make_unique<Process>(std::vector<std::string>{"osgcuda", "render", dataFile("invert.osgcuda"),
                                                                     "--size", "1x1", "-o", folder / "a.npy"});
    for (const auto& process : processes)
        CHECK(process->wait() == 0);
    CHECK(folder.names("cache/osgcuda").size() == 1);
}
