#pragma once

#include "model/TableUses.h"
#include "program/KernelSource.h"

#include <future>

namespace osgCuda::detail {

namespace ptx {
struct CheckedPtx;
}

/// A compiled KernelSource. The lists follow the source's.
struct Binary
{
    std::string code;                    ///< A cubin, PTX or shared library.
    std::vector<std::string> kernels;    ///< Symbols.
    std::vector<std::string> signatures; ///< For parseSignature(); none for precompiled code.
    std::vector<std::string> constants;  ///< Symbols.
    bool hasEffects = false;             ///< It calls what printf and assert become.
    std::vector<TableUses> tables = {};  ///< For CUDA, if it has any. Their constants are named as in the source.
    bool isTranslated = false;           ///< For the cpu, from PTX.
    std::shared_ptr<const ptx::CheckedPtx> checks = {}; ///< That were added to its PTX.
    std::string unchecked = {};                         ///< What lacks the checks that its source asks for.
};

/// The kernels of a program, which may still be compiling on another thread. Nothing waits for that when it is dropped.
struct Compilation
{
    std::vector<KernelSource> sources;
    std::shared_future<std::vector<Binary>> binaries;
    std::string compiler; ///< Its identity, if this was made apart from a device.
};

/// For a compilation that needs no thread.
inline std::shared_future<std::vector<Binary>> finished(std::vector<Binary> binaries)
{
    std::promise<std::vector<Binary>> promise;
    promise.set_value(std::move(binaries));
    return promise.get_future();
}

/// Turns CUDA source into a device's code. Needs no device, and may be used from several threads at once.
class Compiler
{
public:
    virtual ~Compiler() = default;

    /// Everything but the source that decides the result: the compiler's version, target and options.
    virtual std::string identity() const = 0;

    /// Whether it only calls others, through the cache.
    virtual bool delegates() const { return false; }

    /// Throws Error, with the user's file and line.
    virtual Binary compile(const KernelSource& source) const = 0;
};

/// The user's code between our prelude and an alias `osgcuda_codes_N` for each kernel's parameter types.
std::string translationUnit(const KernelSource& source, const char* header = "Prelude.cuh");

/// A kernel's name does not lead to one __global__ function.
class NoSingleKernel : public Error
{
public:
    using Error::Error;
};

/// As far as a look at the text tells.
bool hasHostCode(const KernelSource& source);

/// Throws the first error of a compiler's log, as "file:line: cause" with the lines that explain it.
[[noreturn]] void refuseCompile(const KernelSource& source, const std::string& log);

/// The same for a log that names no line, as a linker's.
[[noreturn]] void refuseUndefined(const KernelSource& source, const std::string& log);

} // namespace osgCuda::detail
