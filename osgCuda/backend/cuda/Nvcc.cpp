#include "backend/cuda/Nvcc.h"

#include "backend/EmbeddedFiles.h"
#include "backend/Precompiled.h"
#include "base/Errors.h"
#include "base/ReadFile.h"
#include "platform/Files.h"
#include "platform/Process.h"
#include "program/Includes.h"
#include "program/References.h"

#include <boost/algorithm/string.hpp>

#include <regex>

namespace osgCuda::detail {
namespace {

/// nvcc tells no symbols, but shows them in the PTX of a table of addresses.
std::string tableOfSymbols(const KernelSource& source)
{
    std::string code = "__device__ const void* osgcuda_symbols[] = {";
    for (std::size_t i = 0; i < source.kernels.size(); ++i)
        code += fmt::format("{0}(void*)static_cast<osgcuda_parameters_{2}::Kernel>({1}), (void*)osgcuda_signature<{2}, "
                            "osgcuda_codes_{2}>, // osgcuda_symbols",
                            lineDirective(source.kernels[i].origin), expressionOf(source.kernels[i].name), i);
    for (const KernelSource::Symbol& constant : source.constants)
        code += fmt::format("{}(const void*)&{},", lineDirective(constant.origin), constant.name);
    return code + "\n};\n";
}

/// Takes that table out of the code.
void readSymbols(const KernelSource& source, Binary& binary)
{
    std::string& code = binary.code;
    const std::size_t name = code.find(" osgcuda_symbols[");
    const std::size_t open = code.find('{', name);
    const std::size_t close = code.find("};", open);
    std::vector<std::string> symbols;
    if (close != std::string::npos)
        boost::split(symbols, boost::erase_all_copy(code.substr(open + 1, close - open - 1), "generic"),
                     boost::is_any_of(","));
    if (symbols.size() != 2 * source.kernels.size() + source.constants.size())
        refuse(source.origin, "nvcc does not show its kernels and constants");
    for (std::size_t i = 0; i < symbols.size(); ++i)
        (i >= 2 * source.kernels.size() ? binary.constants
         : i % 2 == 0                   ? binary.kernels
                                        : binary.signatures)
            .push_back(boost::trim_copy_if(symbols[i], boost::is_any_of(" ()")));
    const std::size_t line = code.rfind('\n', name);
    code.erase(line, close + 2 - line);
    for (std::size_t i = 0; i < source.kernels.size(); ++i)
        if (code.find(".entry " + binary.kernels[i]) == std::string::npos)
            refuseCompile(source, fmt::format("{}({}): error: osgcuda_symbols", source.kernels[i].origin.file,
                                              source.kernels[i].origin.line));
}

} // namespace

CudaUnit::CudaUnit(const KernelSource& source)
{
    KernelSource embedded = source;
    headers = embedIncludes(embedded, [](const std::string& name) { return embeddedFiles().count(name) > 0; });
    bool hasReferences = false;
    const auto modernize = [&](std::string& text) {
        static const std::regex vote(R"(\b__(any|all|ballot)\b)");
        if (boost::contains(text, "__any") || boost::contains(text, "__all") || boost::contains(text, "__ballot"))
            text = std::regex_replace(text, vote, "osgcuda_$1");
        hasReferences = makeReferencesConstant(text) || hasReferences;
    };
    modernize(embedded.code);
    for (auto& header : headers)
        modernize(header.second);
    code = translationUnit(embedded, hasReferences ? "References.cuh" : "Prelude.cuh");
}

Binary compileWithNvcc(const std::filesystem::path& nvcc, const KernelSource& source, const std::string& target)
{
    const TemporaryFolder folder("osgcuda-build-");
    const CudaUnit unit(source);
    for (const auto& [name, content] : embeddedFiles())
        if (name.rfind("osgCuda/", 0) == 0) // The system's C headers need no stand-ins.
            folder.write("include/" + name, content);
    for (const auto& [name, content] : unit.headers)
        folder.write("include/" + name, content);
    for (const char* removed :
         {"texture_fetch_functions.h", "cuda_texture_types.h", "surface_functions.h", "cuda_surface_types.h"})
        folder.write(fmt::format("include/{}", removed), "");

    const std::string ptx = folder.path() / "kernel.ptx";
    std::vector<std::string> words{
        nvcc,
        "-ptx",
        "-arch=compute" + target.substr(target.find('_')),
        "-std=c++17",
        "-lineinfo",
        "-w",
        "--expt-relaxed-constexpr",
        "--extended-lambda",

        "-allow-unsupported-compiler",
        "-o",
        ptx,
        "-I",
        folder.path() / "include",
        folder.write("kernel.cu", "#include <osgCuda/kernels/HostCode.cuh>\n" + unit.code +
                                      (source.kernels.empty() ? "" : tableOfSymbols(source)))};
    // nvcc hands its words to a shell, so the user's folders go by other names.
    std::map<std::string, std::string> realNames;
    for (const std::string& includeDir : source.includeDirs) {
        const std::filesystem::path link = folder.path() / fmt::format("folder{}", realNames.size());
        std::filesystem::create_directory_symlink(std::filesystem::absolute(includeDir), link);
        words.insert(words.end(), {"-I", link});
        realNames[link / ""] = includeDir + "/";
    }
    const auto run = [&] {
        Outcome outcome = runProgram(words);
        for (const auto& [link, name] : realNames)
            boost::replace_all(outcome.output, link, name);
        if (!outcome.succeeded)
            refuseCompile(source, outcome.output);
    };
    run();
    Binary binary;
    binary.code = readFile(ptx, {});
    if (!source.kernels.empty())
        readSymbols(source, binary);
    binary.hasEffects = importsEffects(binary.code);
    if (target.rfind("sm_", 0) == 0) {
        words = {nvcc,
                 "-cubin",
                 "-arch=" + target,
                 "-lineinfo",
                 folder.write("named.ptx", binary.code),
                 "-o",
                 folder.path() / "kernel.cubin"};
        run();
        binary.code = readFile(words.back(), {});
    }
    return binary;
}

} // namespace osgCuda::detail
