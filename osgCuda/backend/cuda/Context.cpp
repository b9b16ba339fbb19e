#include "backend/cuda/Context.h"

namespace osgCuda::detail {

Context::Context(int ordinal)
{
    check(cuda().cuDeviceGet(&_device, ordinal), "find the device");
    check(cuda().cuDevicePrimaryCtxRetain(&_context, _device), "open the device");
    push();
    // Non-blocking, so that a frame does not queue behind the application's default stream.
    const CUresult result = cuda().cuStreamCreate(&_stream, CU_STREAM_NON_BLOCKING);
    pop();
    if (result != CUDA_SUCCESS)
        cuda().cuDevicePrimaryCtxRelease(_device);
    check(result, "create a stream");
}

Context::~Context()
{
    push();
    cuda().cuStreamDestroy(_stream);
    pop();
    cuda().cuDevicePrimaryCtxRelease(_device);
}

int Context::attribute(CUdevice_attribute which) const
{
    int value = 0;
    check(cuda().cuDeviceGetAttribute(&value, which, _device), "describe the device");
    return value;
}

} // namespace osgCuda::detail
