// For libFuzzer: the parser of PTX, the translator and the checks. An Error is a right answer, as in readers.cpp.
#include "ptx/Checks.h"
#include "ptx/Parser.h"
#include "ptx/Translate.h"

using namespace osgCuda::detail;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    ptx::Specialization fixed{
        {32, 2, 1}, 64, {{ptx::Resource::Buffer, "a"}, {ptx::Resource::Texture, "b"}, {ptx::Resource::Surface, "c"}}};
    for (unsigned byte = 0; byte < 24; ++byte)
        fixed.arguments.emplace_back(
            static_cast<std::uint8_t>(ptx::baseOf(ptx::FirstResource + byte / 8) >> (byte % 8 * 8)));
    try {
        const ptx::Module module = ptx::parse({data, size}, "fuzz.ptx");
        ptx::addChecks({data, size}, "fuzz.ptx", size % 2 == 0);
        for (const auto& [name, function] : module.functions)
            if (function.isKernel)
                ptx::translate(module, function, fixed, {{"GL_KHR_shader_subgroup"}, size % 2 == 0, size % 2 == 0});
    } catch (const osgCuda::Error&) {
        return 0;
    }
    return 0;
}
