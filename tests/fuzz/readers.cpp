// For libFuzzer: the readers of .osgcuda and .npy, and all that is made of a pipeline before it meets a compiler.
// An Error is a right answer; any other exception, and whatever the sanitizers see, is a finding.
#include "files/DataFiles.h"
#include "files/PipelineWriter.h"
#include "plan/Shapes.h"
#include "plan/Specialize.h"
#include "program/MakeProgram.h"

using namespace osgCuda;
using namespace osgCuda::detail;

namespace {

template <class Work> void mayRefuse(Work work)
{
    try {
        work();
    } catch (const Error&) {
        return;
    }
}

void examine(const std::string& text)
{
    // Other people's readers are not on trial, and the fuzzer's paths must reach no file.
    if (text.find("file") != std::string::npos || text.find("source") != std::string::npos ||
        text.find("include") != std::string::npos || text.find("\\u") != std::string::npos ||
        text.find("\\U") != std::string::npos)
        return;
    Pipeline remains;
    const Pipeline pipeline = parsePipeline({text, {}}, "fuzz.osgcuda", nullptr, remains);
    mayRefuse([&] { formatPipeline(pipeline, "fuzz.osgcuda", true); });
    KernelFiles files;
    const std::set<std::string> bound{"scene", "depth", "stencil"};
    const Program program = makeProgram(pipeline, {bound, bound, {}, true}, files);
    ResourceTable<TextureFacts> textures;
    while (textures.size() < program.resources.size())
        textures.add({64, 48, Format{}, {}});
    specialize(program, chooseShapes(program, textures, 64, 48), text.size() % 2 == 0 ? cpuTraits : gpuTraits);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    const std::string content(data, size);
    mayRefuse([&] { toNpy(*imageFromNpy(content, {}), {}); });
    mayRefuse([&] { toNpy(*arrayFromNpy(content, {})); });
    mayRefuse([&] { examine(content); });
    return 0;
}
