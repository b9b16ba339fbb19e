#include "backend/cpu/CpuCompiler.h"

#include "backend/Cache.h"
#include "backend/Gpus.h"
#include "backend/Precompiled.h"
#include "model/Types.h"
#include "program/Includes.h"
#include "ptx/Checks.h"
#include "ptx/Cpp.h"
#include "ptx/Parser.h"

namespace osgCuda::detail {
namespace {

/// With checks, speed counts less than the answers of a GPU. But what uses our headers keeps its fast loops.
bool prefersPtx(const KernelSource& source)
{
    if (source.precompiled)
        return true;

    return !mentions(source, {"osgCuda", "OSGCUDA_CPU"}) &&
           (source.checked || mentions(source, {"__CUDA_ARCH__", "__CUDACC__"}));
}

} // namespace

/// Precompiled code needs no front end.
Binary CpuCompiler::compileThroughPtx(const Compiler* frontEnd, const KernelSource& source) const
{
    KernelSource plain = source;
    plain.checked = plain.thorough = false;
    Binary binary = source.precompiled ? adoptPrecompiled(source) : compileCached(*frontEnd, plain);
    ptx::Module module = readPtx(binary, source, "cpu");
    for (std::size_t i = 0; source.precompiled && i < binary.kernels.size(); ++i) {
        const ptx::Function& kernel = module.functions.at(binary.kernels[i]);
        std::string& signature = binary.signatures.emplace_back();
        for (const std::size_t parameter : kernel.parameters)
            signature +=
                fmt::format("Ly{}E", typeCode(TypeKind::Other, Scalar::None, 0, kernel.frame[parameter].bytes));
    }
    std::vector<std::string> variables = binary.constants;
    if (source.checked) {
        auto checks = std::make_shared<ptx::CheckedPtx>(ptx::addChecks(binary.code, nameOfPtx(source), true));
        module = ptx::parse(std::exchange(checks->text, {}), nameOfPtx(source));
        variables.emplace_back(ptx::Table::name);
        binary.unchecked = checks->gap;
        binary.checks = std::move(checks);
    }

    ptx::CppUnit unit = ptx::writeCpp(module, binary.kernels, variables, source.checked);
    KernelSource cpp{std::move(unit.code), {source.origin.file + " as C++", 1}, false, {}, {"."}, {}, {}};
    for (const std::string& kernel : unit.kernels)
        cpp.kernels.push_back({kernel, cpp.origin});
    for (const std::string& variable : unit.variables)
        cpp.constants.push_back({variable, cpp.origin});
    binary.code = compileCached(_translated, cpp).code;
    binary.isTranslated = true;
    return binary;
}

Binary CpuCompiler::compile(const KernelSource& source) const
{
    Binary binary;
    std::optional<Error> ofSource;
    std::optional<Error> ofPtx;
    std::shared_ptr<const Compiler> frontEnd;
    const auto direct = [&] {
        return !source.precompiled && !(ofSource = errorOf([&] { binary = compileCached(_direct, source); }));
    };
    const auto translated = [&] {
        return (source.precompiled || !errorOf([&] { frontEnd = makePtxCompiler(); })) &&
               !(ofPtx = errorOf([&] { binary = compileThroughPtx(frontEnd.get(), source); }));
    };
    if (prefersPtx(source) ? translated() || direct()
                           : direct() || (ofSource->kind() == Error::Kind::Input && translated()))
        return binary;
    // The same mistake then reads the same on every backend.
    if (ofPtx || ofSource->kind() != Error::Kind::Input)
        throw Error(ofPtx ? *ofPtx : *ofSource);
    refuse({}, "{}\n({})", ofSource->what(),
           hasHostCode(source) && !mentions(source, {"__CUDACC_RTC__"})
               ? "A file with host code needs the CUDA Toolkit, with nvcc."
               : "With no NVRTC, the cpu backend covers part of CUDA: see docs/cpu.md.");
}

} // namespace osgCuda::detail
