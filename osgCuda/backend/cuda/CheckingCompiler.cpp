#include "backend/cuda/CheckingCompiler.h"

#include "backend/Cache.h"
#include "backend/Precompiled.h"
#include "backend/cuda/Context.h"
#include "program/Includes.h"
#include "ptx/Checks.h"
#include "ptx/Tables.h"

namespace osgCuda::detail {
namespace {

/// Here, and not when it is loaded, so that no frame waits for it. The driver has its own cache.
std::string assemble(int ordinal, std::string& ptx)
{
    const PrimaryContext context(ordinal);
    context.push();
    const std::shared_ptr<void> pop(nullptr, [](void*) { PrimaryContext::pop(); });

    // With more registers, a block that fits without checks might not fit with them.
    constexpr unsigned mostRegisters = 64;
    std::array<char, 1024> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS,
                       CU_JIT_GENERATE_LINE_INFO};
    std::array<void*, 4> values{log.data(), toPointer(log.size() - 1), toPointer(mostRegisters), toPointer(1)};
    CUlinkState link = nullptr;
    check(cuda().cuLinkCreate(options.size(), options.data(), values.data(), &link), "start its assembler");
    const std::unique_ptr<CUlinkState_st, CUresult (*)(CUlinkState)> owner(link, cuda().cuLinkDestroy);
    void* cubin = nullptr;
    std::size_t bytes = 0;
    CUresult result =
        cuda().cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "checked.ptx", 0, nullptr, nullptr);
    result = result == CUDA_SUCCESS ? cuda().cuLinkComplete(link, &cubin, &bytes) : result;
    if (result != CUDA_SUCCESS)
        fail("the driver refuses its PTX: {} {}", cuda().describe(result),
             std::string_view(log.data(), std::strcspn(log.data(), "\n")));
    return {static_cast<const char*>(cubin), bytes};
}

} // namespace

CheckingCompiler::CheckingCompiler(int ordinal, int architecture)
    : _ordinal(ordinal), _plain(chooseTarget(architecture, Nvrtc::knownArchitectures())), _ptx(_plain.ptxTarget())
{
}

Binary CheckingCompiler::compile(const KernelSource& source) const
{
    KernelSource plain = source;
    plain.checked = plain.thorough = false;
    Binary binary = source.checked ? compileWithChecks(plain) : compileCached(_plain, plain);
    if (source.precompiled ? !isPtx(source.code) || source.code.find("tex.1d") == std::string::npos
                           : !mentions(source, {"tex1D"}))
        return binary;
    const Binary text = compileCached(_ptx, plain);
    const ptx::Module module = readPtx(text, source, "cuda");
    for (const std::string& kernel : text.kernels) {
        TableUses& uses = binary.tables.emplace_back(ptx::tableUsesOf(module, module.functions.at(kernel)));
        for (std::size_t i = 0; i < text.constants.size(); ++i)
            if (uses.fetched.erase({0, 0, text.constants[i]}) > 0)
                uses.fetched.insert({0, 0, source.constants[i].name});
    }
    return binary;
}

Binary CheckingCompiler::compileWithChecks(const KernelSource& plain) const
{
    Binary binary = compileCached(_ptx, plain);
    if (!isPtx(binary.code)) {
        binary.unchecked = "a cubin or fatbin";
        return binary;
    }
    const std::optional<Error> error = errorOf([&] {
        auto checks = std::make_shared<ptx::CheckedPtx>(ptx::addChecks(binary.code, nameOfPtx(plain)));
        binary.code = assemble(_ordinal, checks->text);
        checks->text = {};
        binary.unchecked = checks->gap;
        binary.checks = std::move(checks);
    });
    if (error) { // A mistake of the user's gets its own message here.
        binary = compileCached(_plain, plain);
        binary.unchecked = fmt::format("its file, since {}", error->what());
    }
    return binary;
}

} // namespace osgCuda::detail
