#include "HandWritten.h"

#include "Bench.h"

#include <nvrtc.h>

HandWritten::HandWritten(const char* source)
{
    CUdevice device = 0;
    unsigned count = 0;
    CUcontext context = nullptr;
    check(cuda().cuGLGetDevices(&count, &device, 1, CU_GL_DEVICE_LIST_ALL), "find GL's device");
    check(cuda().cuDevicePrimaryCtxRetain(&context, device), "open the device");
    atEnd([device] { cuda().cuDevicePrimaryCtxRelease(device); });
    check(cuda().cuCtxPushCurrent(context), "use the device");
    atEnd([] { cuda().cuCtxPopCurrent(nullptr); });
    check(cuda().cuStreamCreate(&_stream, CU_STREAM_NON_BLOCKING), "create a stream");
    atEnd([this] { cuda().cuStreamDestroy(_stream); });

    int major = 0;
    int minor = 0;
    cuda().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    cuda().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    const std::string target = "--gpu-architecture=sm_" + std::to_string(10 * major + minor);
    const char* option = target.c_str();
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source, "baseline.cu", 0, nullptr, nullptr);
    require(nvrtcCompileProgram(program, 1, &option) == NVRTC_SUCCESS, "the baseline does not compile");
    std::size_t size = 0;
    nvrtcGetCUBINSize(program, &size);
    std::vector<char> cubin(size);
    nvrtcGetCUBIN(program, cubin.data());
    nvrtcDestroyProgram(&program);
    check(cuda().cuModuleLoadDataEx(&_module, cubin.data(), 0, nullptr, nullptr), "load the baseline");
    atEnd([this] { cuda().cuModuleUnload(_module); });
}

HandWritten::~HandWritten()
{
    cuda().cuStreamSynchronize(_stream);
    for (; !_cleanUps.empty(); _cleanUps.pop_back())
        _cleanUps.back()();
}

CUfunction HandWritten::kernel(const char* name) const
{
    CUfunction function = nullptr;
    check(cuda().cuModuleGetFunction(&function, _module, name), "find the baseline's kernel");
    return function;
}

void HandWritten::launch(CUfunction kernel, int threadsWide, int threadsHigh, void** arguments) const
{
    check(cuda().cuLaunchKernel(kernel, static_cast<unsigned>(threadsWide + 31) / 32,
                                static_cast<unsigned>(threadsHigh + 7) / 8, 1, 32, 8, 1, 0, _stream, arguments,
                                nullptr),
          "launch the baseline");
}
