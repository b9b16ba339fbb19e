#include "backend/cuda/Driver.h"

#include <cstdlib>

namespace osgCuda::detail {
namespace {

/// After one of these, every CUDA call in the process fails.
bool isFault(CUresult result)
{
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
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

void check(CUresult result, const char* doing)
{
    if (result == CUDA_SUCCESS)
        return;
    if (isFault(result))
        fail("a kernel faulted: {}. That ends CUDA for this process until it is restarted", cuda().describe(result));
    fail("CUDA could not {}: {}", doing, cuda().describe(result));
}

} // namespace osgCuda::detail
