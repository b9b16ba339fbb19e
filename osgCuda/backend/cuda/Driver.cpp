#include "backend/cuda/Driver.h"

#include <cstdlib>

namespace osgCuda::detail {
namespace {

// By number, since older toolkits lack their names.
constexpr int contained = 226;
constexpr int tensorMemoryLeak = 721;
constexpr int mpsClientTerminated = 810;
constexpr int externalDevice = 911;

bool isFault(int result)
{
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED) || result == contained ||
           result == tensorMemoryLeak;
}

} // namespace

Driver::Driver() : SharedLibrary({"libcuda.so.1"}, "no NVIDIA driver is installed (libcuda.so.1 does not load)")
{
    const CUresult result = cuInit(0);
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"); result == CUDA_ERROR_NO_DEVICE && visible != nullptr)
        fail("CUDA_VISIBLE_DEVICES='{}' hides every GPU; unset it", visible);
    if (result != CUDA_SUCCESS)
        fail("the NVIDIA driver does not start: {}; see whether nvidia-smi lists a GPU", describe(result));
}

std::string Driver::describe(CUresult result) const
{
    const char* name = nullptr;
    const char* meaning = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &meaning) != CUDA_SUCCESS)
        return fmt::format("error {}", static_cast<int>(result));
    return fmt::format("{} ({})", name, meaning);
}

const Driver& cuda()
{
    static const Driver driver;
    return driver;
}

int driverVersion()
{
    int version = 0;
    errorOf([&] {
        SharedLibrary({"libcuda.so.1"}, "").symbol<decltype(&cuDriverGetVersion)>("cuDriverGetVersion")(&version);
    });
    return version;
}

bool endsContext(int result)
{
    return isFault(result) || result == mpsClientTerminated || result == externalDevice;
}

void check(CUresult result, const char* doing)
{
    if (result == CUDA_SUCCESS)
        return;
    if (endsContext(result))
        fail("{}: {}. That ends CUDA for this process until it is restarted",
             isFault(result) ? "a kernel faulted" : "the GPU's work was stopped", cuda().describe(result));
    fail("CUDA could not {}: {}", doing, cuda().describe(result));
}

} // namespace osgCuda::detail
