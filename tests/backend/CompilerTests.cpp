#include "support/Command.h"

#include <algorithm>

TEST_CASE("What a compiler wrote before it failed is never cached, even where SIGCHLD is ignored")
{
    const std::string step = GENERATE(as<std::string>(), "-c", "-shared");
    const std::string ending = GENERATE(as<std::string>(), "exit 1", "kill -9 $$");
    const Folder folder;
    const std::string compiler = folder.write("cxx", "#!/bin/sh\nc++ \"$@\"\nif [ \"$1\" = " + step +
                                                         " ] && [ -n \"$BREAK\" ]; then " + ending + "; fi\n");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    const Variable named("OSGCUDA_CXX", compiler);
    const Variable cache("XDG_CACHE_HOME", folder / "cache");
    const std::string file = folder.write("a.osgcuda", "[[pass]]\ncode = '__global__ void k() {}'\nkernel = 'k'");
    const auto check = [&](const char* breaks) {
        return run({"env", "--ignore-signal=CHLD", breaks, programFolder() / "osgcuda", "check", file}).status;
    };
    const auto libraries = [&] { // What NVRTC makes is cached too.
        const std::vector<std::string> names = folder.names("cache/osgcuda");
        return std::count_if(names.begin(), names.end(), [&](const std::string& name) {
            return contentOf(folder / ("cache/osgcuda/" + name)).find("osgcuda_kernels") != std::string::npos;
        });
    };
    CHECK(check("BREAK=1") == (ending == "exit 1" ? 2 : 3));
    CHECK(libraries() == 0);
    CHECK(check("BREAK=") == 0);
    CHECK(libraries() == 1);
}

TEST_CASE("Each compiler takes includes with a byte-order mark, and names UTF-16")
{
    const std::string backend = GENERATE(as<std::string>(), "cpu", "auto");
    const Variable chosen("OSGCUDA_BACKEND", backend);
    const Folder folder;
    const std::string mark = "\xEF\xBB\xBF";
    folder.write("k.cu", mark + "#include \"one/a.h\"\r\n#include \"two/a.h\"\r\n#include \"one/../one/b.h\"\r\n"
                                "static_assert(one == 1 && two == 2, \"\");\r\n__global__ void k() {}");
    folder.write("one/a.h", mark + "#include \"b.h\"");
    folder.write("two/a.h", mark + "#include \"b.h\"");
    folder.write("one/b.h", mark + "#pragma once\r\nconstexpr int one = 1;");
    folder.write("two/b.h", mark + "constexpr int two = 2;");
    const std::string file = folder.write("a.osgcuda", "[[pass]]\nsource = 'k.cu'\nkernel = 'k'");
    succeed({"check", file});

    folder.write("two/b.h", mark + "\nconstexpr int two = oops;");
    CHECK_THAT(osgcuda({"check", file}).err, has("two/b.h:2: "));
    for (const char* name : {"two/b.h", "k.cu"}) {
        folder.write(name, std::string("\xFF\xFE/\0/\0\n\0", 8));
        CHECK_THAT(osgcuda({"check", file}).err, has(name) && has("UTF-16"));
    }
}

TEST_CASE("Each compiler's message has the user's names, and none of ours")
{
    const Variable chosen("OSGCUDA_BACKEND", GENERATE("cpu", "auto"));
    const auto [pass, said] = GENERATE(table<std::string, std::string>(
        {{"pixel = 'make_int2(1, 2)'", "float3 or float4"},
         {"pixel = 'scene.width(3)'", "scene.width"},
         {"pixel = 'if (scene.x > 0) return 1;'", "non-void"},
         {"code = '__device__ void k(int*) {}'\nkernel = 'k'\nargs = ['r']", "'k' names no single __global__ function"},
         {"code = '__device__ int f(int); __global__ void k(int* p) { *p = f(1); }'\nkernel = 'k'\nargs = ['r']",
          "uses 'f(int)', which is declared but not defined"}}));
    const Folder folder;
    const Ran ran = osgcuda({"check", folder.write("a.osgcuda", "[[pass]]\noutput = 'r'\n" + pass)});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has(said) && !has("osgcuda_") && !has("detail::") && !has("scene__") && !has("; } }"));
}
