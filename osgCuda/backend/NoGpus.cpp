// Gpus.h for a build without the CUDA Toolkit.
#include "backend/Gpus.h"

#include "base/Errors.h"

namespace osgCuda::detail {
namespace {

constexpr const char* reason =
    "this build of osgCuda has no CUDA support; install CUDA Toolkit 12 or 13 and build it again";

} // namespace

GpuSurvey surveyGpus()
{
    GpuSurvey survey;
    survey.problem = reason;
    return survey;
}

std::shared_ptr<Device> openGpu(int /*ordinal*/)
{
    fail("{}", reason);
}

std::unique_ptr<Transport> makeInterop(const std::shared_ptr<Device>& /*gpu*/)
{
    fail("{}", reason);
}

std::shared_ptr<const Compiler> makeGpuCompiler()
{
    fail("{}", reason);
}

std::shared_ptr<const Compiler> makePtxCompiler()
{
    fail("{}", reason);
}

} // namespace osgCuda::detail
