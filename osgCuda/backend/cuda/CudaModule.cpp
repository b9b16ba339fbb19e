#include "backend/cuda/CudaModule.h"

#include "backend/Precompiled.h"

namespace osgCuda::detail {
namespace {

/// Precompiled code tells only the sizes of its parameters, and only to newer drivers.
void readParameterSizes(CUfunction function, KernelFacts& facts)
{
    facts.hasSignature = cuda().getParamInfo != nullptr;
    std::size_t offset = 0;
    Type type;
    while (facts.hasSignature &&
           cuda().getParamInfo(function, facts.signature.size(), &offset, &type.bytes) == CUDA_SUCCESS)
        facts.signature.push_back(type);
}

/// Checks add up to about 110 bytes to a frame, so this holds a recursion that fits CUDA's own 1 KiB without them.
void widenStack()
{
    constexpr std::size_t wanted = 8192;
    std::size_t bytes = 0;
    check(cuda().cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE), "tell the size of its stack");
    if (bytes < wanted)
        check(cuda().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted), "widen its stack for a recursion with checks");
}

} // namespace

CudaModule::CudaModule(CudaDevice& device, const Binary& binary, const KernelSource& source)
    : _context(device.context())
{
    std::array<char, 4096> log{};
    std::array<CUjit_option, 2> options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), toPointer(log.size() - 1)};
    CUmodule module = nullptr;
    const CUresult result = cuda().cuModuleLoadDataEx(&module, binary.code.c_str(), 2, options.data(), values.data());
    if (source.precompiled && result >= CUDA_ERROR_INVALID_IMAGE && result <= CUDA_ERROR_INVALID_SOURCE)
        refuse({source.origin.file, 0}, "this GPU and driver cannot load it: {} {}", cuda().describe(result),
               log.data());
    check(result, "load the kernel");
    _module = {_context, module, cuda().cuModuleUnload};

    for (std::size_t i = 0; i < binary.kernels.size(); ++i) {
        CUfunction function = nullptr;
        const CUresult found = cuda().cuModuleGetFunction(&function, module, binary.kernels[i].c_str());
        if (found == CUDA_ERROR_NOT_FOUND)
            refuseSymbol(source, source.kernels[i]);
        check(found, "load the kernel");
        Kernel& kernel = _kernels.emplace_back(describe(function));
        kernel.symbol = binary.kernels[i];
        kernel.facts.hasEffects = binary.hasEffects;
        kernel.facts.unchecked = binary.unchecked;
        kernel.facts.tables = binary.tables.empty() ? TableUses{} : binary.tables[i];
        if (source.precompiled)
            readParameterSizes(function, kernel.facts);
        else
            kernel.facts.signature = parseSignature(binary.signatures[i]);
    }
    for (std::size_t i = 0; i < binary.constants.size(); ++i) {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        if (cuda().cuModuleGetGlobal(&address, &bytes, module, binary.constants[i].c_str()) != CUDA_SUCCESS)
            refuseSymbol(source, source.constants[i]);
        _constants.push_back(borrowed(toPointer(address), bytes));
    }
    if (binary.checks) {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        check(cuda().cuModuleGetGlobal(&address, &bytes, module, ptx::Table::name), "load the kernel");
        _checks.emplace(device, binary.checks, borrowed(toPointer(address), bytes));
        if (binary.checks->recurses)
            widenStack();
    }
}

CudaModule::Kernel CudaModule::describe(CUfunction function) const
{
    const auto attribute = [&](CUfunction_attribute which) {
        int value = 0;
        check(cuda().cuFuncGetAttribute(&value, which, function), "describe the kernel");
        return static_cast<unsigned>(value);
    };
    Kernel kernel{function, {}, attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)};
    kernel.staticSharedBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    kernel.facts.maxThreads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    kernel.facts.maxSharedBytes =
        static_cast<unsigned>(_context->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)) -
        kernel.staticSharedBytes;
    return kernel;
}

bool CudaModule::prepare(const Program& program, const Launch& launch, bool /*wait*/)
{
    if (!_checks)
        return true;
    const Call& call = program.calls[launch.call];
    const Kernel& kernel = _kernels[call.kernel];
    const auto reserved =
        static_cast<std::size_t>(_context->attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK));
    _checks->prepare(program, launch, kernel.symbol,
                     reserved + ptx::alignUp(kernel.staticSharedBytes, 16) + call.pass.sharedBytes);
    return true;
}

std::vector<std::string> CudaModule::findings(const Launch& launch)
{
    return _checks ? _checks->findings(launch) : std::vector<std::string>{};
}

void CudaModule::launch(std::size_t kernel, const Launch& launch, std::size_t sharedBytes, void** arguments)
{
    Kernel& chosen = _kernels[kernel];
    if (sharedBytes > chosen.sharedBytesAllowed) {
        check(cuda().cuFuncSetAttribute(chosen.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        static_cast<int>(sharedBytes)),
              "allow that much shared memory");
        chosen.sharedBytesAllowed = sharedBytes;
    }
    if (_checks)
        _checks->beginLaunch(launch, arguments);
    check(cuda().cuLaunchKernel(chosen.function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                                launch.block[1], launch.block[2], static_cast<unsigned>(sharedBytes),
                                _context->stream(), arguments, nullptr),
          "launch the kernel");
}

} // namespace osgCuda::detail
