// Usage: released_5d7fed8 FOLDER, where FOLDER holds this file.
#include "Rig.h"

#include <osgCuda/Backend>
#include <osgCuda/Counters>
#include <osgCuda/Error>
#include <osgCuda/Export>
#include <osgCuda/Files>
#include <osgCuda/Inspector>
#include <osgCuda/Pass>
#include <osgCuda/PassContext>
#include <osgCuda/Pipeline>
#include <osgCuda/PostProcessNode>
#include <osgCuda/Results>
#include <osgCuda/Timings>
#include <osgCuda/Value>

#include <cstdlib>
#include <filesystem>

namespace fs = std::filesystem;
using osgCuda::Backend;

OSGCUDA_EXPORT void exported();
OSGCUDA_HIDDEN void hidden();

namespace {

osgCuda::Diagnosis diagnosis()
{
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(1, 1);
    osgCuda::Diagnosis result;
    result.report = context->getError();
    return context->valid() && context->realize() && context->makeCurrent() ? osgCuda::diagnose() : result;
}

void checkBackends()
{
    for (const auto& [each, name] : {std::pair{Backend::Auto, "auto"}, std::pair{Backend::Cuda, "cuda"},
                                     std::pair{Backend::CudaCopy, "cuda-copy"}, std::pair{Backend::Cpu, "cpu"}})
        expect(osgCuda::backendName(each) == std::string(name) && osgCuda::parseBackend(name) == each);
    expect(refuses([] { osgCuda::parseBackend("no such backend"); }));

    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(4, 2, 0);
    expect(context->valid() && context->getError().empty() && context->getTraits()->width == 4);
    expect(context->isSameKindAs(context) && context->libraryName() == std::string("osgCuda"));
    expect(context->className() == std::string("HeadlessContext") && !context->isRealizedImplementation());
    expect(context->realizeImplementation() && context->isRealizedImplementation());
    expect(context->makeContextCurrentImplementation(context) && context->releaseContextImplementation());
    expect(context->makeCurrentImplementation() && context->makeCurrent());
    expect(osgCuda::diagnose(backend).backend == backend && osgCuda::diagnose(backend, 0).backend == backend);
    context->bindPBufferToTextureImplementation(GL_FRONT);
    context->swapBuffersImplementation();
    context->releaseContext();
    context->closeImplementation();
}

void checkCounters()
{
    const osgCuda::Counters counters = osgCuda::getCounters();
    expect(counters.handovers > 0 && counters.launches > 0 && counters.registrations > 0 && counters.allocations > 0);
    expect(counters.liveRegistrations == 0 && counters.liveObjects == 0 && counters.liveBytes == 0);
}

int run(const char* sources)
{
    folder = fs::absolute(sources);
    backend = osgCuda::parseBackend(variable("OSGCUDA_BACKEND"));
    const osgCuda::Diagnosis found = diagnosis();
    if (found.backend != backend) {
        const bool skips = backend != Backend::Cpu && variable("OSGCUDA_REQUIRE_GPU") != "1";
        std::cout << (skips ? "Skipped: " : "Failed: ") << osgCuda::backendName(backend) << " cannot run.\n"
                  << found.report << '\n';
        return skips ? 77 : 1;
    }

    std::string scratch = fs::temp_directory_path() / "osgcuda-released-XXXXXX";
    if (mkdtemp(scratch.data()) == nullptr)
        throw std::runtime_error("cannot make " + scratch);
    fs::current_path(scratch);
    for (const auto check : {checkBackends, checkData, checkFiles, checkPasses, checkNodes, checkCounters})
        try {
            check();
        } catch (const std::exception& error) {
            std::cout << "Failed: " << error.what() << '\n';
            ++failures;
        }
    fs::current_path(folder);
    fs::remove_all(scratch);
    return failures == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc > 1 ? argv[1] : ".");
    } catch (const std::exception& error) {
        std::cout << "Failed: " << error.what() << '\n';
        return 1;
    }
}
