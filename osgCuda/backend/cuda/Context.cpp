#include "backend/cuda/Context.h"

namespace osgCuda::detail {

PrimaryContext::PrimaryContext(int ordinal)
{
    check(cuda().cuDeviceGet(&_device, ordinal), "find the device");
    check(cuda().cuDevicePrimaryCtxRetain(&_context, _device), "open the device");
    if (cuda().getContextId != nullptr)
        cuda().getContextId(_context, &_id);
}

Context::Context(int ordinal) : PrimaryContext(ordinal)
{
    push();
    // Non-blocking, so that a frame does not queue behind the application's default stream.
    const CUresult result = cuda().cuStreamCreate(&_stream, CU_STREAM_NON_BLOCKING);
    pop();
    check(result, "create a stream");
}

Context::~Context()
{
    if (!wasReset()) {
        push();
        cuda().cuStreamDestroy(_stream);
        pop();
    }
}

bool PrimaryContext::wasReset() const noexcept
{
    // The handle stays, but names a context that is destroyed or new. After a fault, the call fails in other ways.
    unsigned long long id = _id;
    const CUresult result = cuda().getContextId != nullptr ? cuda().getContextId(_context, &id) : CUDA_SUCCESS;
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT ||
           (result == CUDA_SUCCESS && id != _id);
}

int PrimaryContext::attribute(CUdevice_attribute which) const
{
    int value = 0;
    check(cuda().cuDeviceGetAttribute(&value, which, _device), "describe the device");
    return value;
}

} // namespace osgCuda::detail
