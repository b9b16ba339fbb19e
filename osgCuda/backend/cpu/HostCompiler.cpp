#include "backend/cpu/HostCompiler.h"

#include "backend/EmbeddedFiles.h"
#include "base/Errors.h"
#include "base/ReadFile.h"
#include "model/Types.h"
#include "platform/Elf.h"
#include "platform/Files.h"
#include "platform/Process.h"

#include <osgCuda/kernels/cpu/Abi.h>

#include <fstream>
#include <set>
#include <sstream>

namespace osgCuda::detail {
namespace {

namespace fs = std::filesystem;

/// Throws Error if it is the machine, and not the kernel, that stops the compiler.
Outcome runCompiler(const std::vector<std::string>& words)
{
    Outcome outcome = runProgram(words);
    // A line that quotes the user's code starts with a space.
    std::istringstream lines(outcome.succeeded ? "" : outcome.output);
    for (std::string line; std::getline(lines, line);)
        for (const char* cause :
             {"out of memory", "memory exhausted", "Cannot allocate memory", "failed to map segment",
              "No space left on device", "File size limit", "signal terminated program"})
            if (line.find(cause) != std::string::npos && line[0] != ' ' &&
                line.find("static assert") == std::string::npos)
                fail("{} could not work: {}", words.front(), line);
    return outcome;
}

/// The sanitizers call our hooks, and need no runtime of theirs. Each place keeps its own call, and so its line.
void addCheckOptions(std::vector<std::string>& words, bool thorough)
{
    words.insert(words.end(), {"-g1", "-fsanitize=object-size,integer-divide-by-zero", "-fno-optimize-sibling-calls",
                               "-fno-builtin-printf", "-fno-finite-loops"});
    if (thorough)
        words.insert(words.end(), {"-fsanitize=kernel-address,alignment", "-fsanitize-coverage=trace-pc"});
    // It may be a wrapper, whose name tells nothing.
    if (runProgram({words.front(), "--version"}).output.find("clang") == std::string::npos) {
        words.insert(words.end(), {"--param=asan-instrumentation-with-call-threshold=0", "--param=asan-stack=0",
                                   "--param=asan-globals=0", "-fno-crossjumping", "-fno-tree-tail-merge"});
        return;
    }
    words.insert(words.end(), {"-gdwarf-aranges", "-fsanitize-coverage=no-prune"});
    for (const char* option : {"-inline-threshold=5000", "-asan-instrumentation-with-call-threshold=0", "-asan-stack=0",
                               "-asan-globals=0", "-enable-tail-merge=0"})
        words.insert(words.end(), {"-mllvm", option});
}

/// No check can follow a frame that leaps past the end of its stack. `usage` is the file of -fstack-usage.
void checkFrames(const fs::path& usage, bool waits, const Origin& origin)
{
    constexpr std::size_t usualStackBytes = 8U << 20U;
    constexpr std::size_t callersBytes = 32U << 10U;
    const std::size_t most = (waits ? cpuFiberStackBytes : usualStackBytes) - callersBytes;
    std::ifstream lines(usage);
    for (std::string line; std::getline(lines, line);) { // The function, its bytes and their kind, with tabs between.
        const std::size_t start = line.rfind('\t', line.rfind('\t') - 1) + 1;
        if (const auto bytes = std::strtoull(&line[start], nullptr, 10); bytes > most)
            refuse({origin.file, 0},
                   "a thread needs {} bytes of local memory, and CUDA gives it 524288; use a buffer for large arrays",
                   bytes);
    }
}

bool takesPointers(const Binary& binary)
{
    for (const std::string& signature : binary.signatures)
        for (const Type& parameter : parseSignature(signature))
            if (parameter.kind == TypeKind::Pointer)
                return true;
    return false;
}

/// The tables through which the library finds kernels and constants; see kernels/cpu/Module.h.
std::string exportsOf(const KernelSource& source)
{
    std::string code;
    for (const KernelSource::Symbol& kernel : source.kernels)
        if (kernel.name.find_first_of("<(") == std::string::npos) // g++ does not see a template's attributes.
            code += fmt::format("{}static_assert(OSGCUDA_IS_KERNEL({}), \"parametersOf\");",
                                lineDirective(kernel.origin), kernel.name);
    code += "\nOSGCUDA_EXPORT const osgCuda::detail::CpuKernel osgcuda_kernels[] = {";
    for (std::size_t i = 0; i < source.kernels.size(); ++i)
        code += fmt::format("{}osgCuda::detail::exportKernel<{} >(osgcuda_signature<{}, osgcuda_codes_{}>),",
                            lineDirective(source.kernels[i].origin), expressionOf(source.kernels[i].name), i, i);
    code += "{}};\nOSGCUDA_EXPORT const osgCuda::detail::CpuVariable osgcuda_constants[] = {";
    for (const KernelSource::Symbol& constant : source.constants)
        code += fmt::format("{}{{&{}, sizeof({})}},", lineDirective(constant.origin), constant.name, constant.name);
    return code + "{}};\n";
}

} // namespace

HostCompiler::HostCompiler(bool forPtx) : _forPtx(forPtx)
{
    const char* named = std::getenv("OSGCUDA_CXX");
    for (const char* name : {"c++", "g++", "clang++"})
        if (_program.empty())
            _program = findProgram(named != nullptr ? named : name);
    if (_program.empty() && named != nullptr)
        fail("OSGCUDA_CXX names '{}', which is no program", named);
    if (_program.empty())
        fail("there is no C++ compiler on PATH; install g++, or name one in OSGCUDA_CXX");

    // No system headers: a kernel sees what it sees under NVRTC, and compiles in a fraction of the time. Device code
    // puns types freely, and CUDA fuses multiply-adds.
    _options = {"-std=c++17",
                "-O3",
                "-nostdinc",
                "-fPIC",
                "-fvisibility=hidden",
                "-fdata-sections",
                "-ffunction-sections",
                "-fno-strict-aliasing",
                forPtx ? "-ffp-contract=off" : "-ffp-contract=fast",
                "-fno-math-errno",
                "-fno-trapping-math",
                "-fsigned-char",
                "-Werror=return-type",
                "-Wno-narrowing",
                "-fdiagnostics-color=never"};
    if (forPtx) // There integers wrap, and each fused multiply-add is spelt out.
        _options.insert(_options.end(), {"-fwrapv", "-fno-optimize-sibling-calls", "-w"});
    std::error_code ignored;
    const std::string name = fs::canonical(_program, ignored).filename();
    if (name.find("g++") != std::string::npos && name.find("clang") == std::string::npos)
        // Errors in our macros are reported at the user's line; and g++ 12 crashes as it splits a thousand parameters.
        _options.insert(_options.end(), {"-ftrack-macro-expansion=0", "-fno-ipa-sra", "-fno-extern-tls-init"});
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        _options.insert(_options.end(), {"-mavx2", "-mfma"});
#endif
}

std::string HostCompiler::identity() const
{
    // From the file, since asking the compiler would cost a warm start a process.
    std::error_code ignored;
    const fs::path file = fs::canonical(_program, ignored);
    return fmt::format("{}{} {}{}", file.string(), fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count(), listed(_options));
}

Binary HostCompiler::compile(const KernelSource& source) const
{
    const TemporaryFolder folder("osgcuda-build-");
    for (const auto& [name, content] : embeddedFiles())
        folder.write("include/" + name, content);
    // The toolkit's headers that kernels include out of habit, or for what the look-alike has too.
    for (const char* name : {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
                             "vector_types.h", "vector_functions.h"})
        folder.write(fmt::format("include/{}", name), "");
    folder.write("include/cuda_fp16.h", "#include <osgCuda/kernels/cpu/Half.h>\n");
    folder.write("include/cooperative_groups.h", "#include <osgCuda/kernels/cpu/Groups.h>\n");

    const std::string object = folder.path() / "kernel.o";
    std::vector<std::string> words{_program,
                                   "-c",
                                   folder.write("kernel.cpp", translationUnit(source) + exportsOf(source)),
                                   "-o",
                                   object,
                                   "-I",
                                   folder.path() / "include"};
    for (const std::string& includeDir : source.includeDirs)
        words.insert(words.end(), {"-I", includeDir[0] == '-' ? "./" + includeDir : includeDir});
    words.insert(words.end(), _options.begin(), _options.end());
    if (source.checked)
        addCheckOptions(words, source.thorough);
    if (source.checked || _forPtx)
        words.emplace_back("-fstack-usage");
    if (const Outcome compiled = runCompiler(words); !compiled.succeeded)
        refuseCompile(source, compiled.output);

    const std::string library = folder.path() / "kernel.so";
    words = {_program, "-shared", object, "-o", library, "-Wl,--no-undefined,--gc-sections,-Bsymbolic"};
    if (source.checked)
        words.insert(words.end(), {"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=printf", "-std=c++17", "-O2",
                                   "-fPIC", "-fvisibility=hidden", "-I", folder.path() / "include",
                                   folder.write("hooks.cpp", "#include <osgCuda/kernels/cpu/Hooks.h>\n")});
    else
        words.emplace_back("-s");
    Binary binary{{},
                  std::vector<std::string>(source.kernels.size()),
                  std::vector<std::string>(source.kernels.size()),
                  std::vector<std::string>(source.constants.size())};
    const std::set<std::string> effects{"printf", "puts", "putchar", "osgcuda_fail_assertion"};
    const std::string signature = "_Z17osgcuda_signatureILi";
    bool hasArena = false;
    bool waits = false;
    for (const ElfSymbol& symbol : symbolsOf(readFile(object, {}))) {
        hasArena = hasArena || (!symbol.defined && symbol.threadLocal);
        waits = waits || symbol.name == "osgcuda_wait";
        if (symbol.name.rfind(signature, 0) == 0)
            binary.signatures.at(std::stoul(symbol.name.substr(signature.size()))) = symbol.name;
        else if (effects.count(symbol.name.substr(0, symbol.name.find('.'))) > 0) // A clone has a suffix.
            binary.hasEffects = true;
        else if (!symbol.defined && symbol.threadLocal) // Every `extern __shared__` array is the one arena.
            words.push_back("-Wl,--defsym," + symbol.name + "=osgcuda_shared_arena");
    }
    if (waits) // The symbol's presence tells the device that threads need stacks of their own.
        words.emplace_back("-Wl,--defsym,osgcuda_wait=osgcuda_wait_for_host");
    checkFrames(folder.path() / "kernel.su", waits, source.origin);
    if (source.checked && !source.thorough && (takesPointers(binary) || hasArena)) {
        KernelSource thorough = source;
        thorough.thorough = true;
        return compile(thorough);
    }
    if (const Outcome linked = runCompiler(words); !linked.succeeded)
        refuseUndefined(source, linked.output);
    binary.code = readFile(library, {});
    return binary;
}

} // namespace osgCuda::detail
