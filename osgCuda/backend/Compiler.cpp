#include "backend/Compiler.h"

#include "backend/EmbeddedFiles.h"
#include "base/Errors.h"
#include "base/Suggestions.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace osgCuda::detail {
namespace {

bool isOurs(const std::string& file)
{
    return file.rfind("__nv_", 0) == 0 || file.find("/osgcuda-build-") != std::string::npos ||
           embeddedFiles().count(file) > 0;
}

/// As far as a look at the text tells.
std::vector<std::string> kernelsIn(const std::string& code)
{
    std::vector<std::string> names;
    for (std::size_t at = code.find("__global__"); at != std::string::npos; at = code.find("__global__", at + 1)) {
        const std::string head = code.substr(at, 300);
        if (std::smatch match; std::regex_search(head, match, std::regex(R"(\b(?!__)(\w+)\s*\()")))
            names.push_back(match[1]);
    }
    return names;
}

bool hasHostCode(const std::string& code)
{
    const auto marks = {"<<<", "cudaMalloc", "cudaMemcpy", "<iostream>", "<vector>", "int main("};
    return std::any_of(marks.begin(), marks.end(),
                       [&](const char* mark) { return code.find(mark) != std::string::npos; });
}

} // namespace

std::string translationUnit(const KernelSource& source)
{
    std::string unit = "#include <osgCuda/kernels/Prelude.cuh>\n";
    for (const auto& [macro, value] : source.defines)
        unit += fmt::format("#define {} {}\n\n", macro, value);
    unit += lineDirective(source.origin) + source.code + "\n";
    for (std::size_t i = 0; i < source.kernels.size(); ++i)
        unit += fmt::format("{}using osgcuda_codes_{} = decltype(osgCuda::detail::signatureOf({}));",
                            lineDirective(source.kernels[i].origin), i, source.kernels[i].name);
    for (std::size_t i = 0; i < source.constants.size(); ++i)
        unit += fmt::format("{}using osgcuda_constant_{} = decltype({});", lineDirective(source.constants[i].origin), i,
                            source.constants[i].name);
    return unit + "\n";
}

void refuseCompile(const KernelSource& source, const std::string& log, const std::string& advice)
{
    // NVRTC writes "file(12): error: cause", g++ and clang "file:12:5: error: cause".
    static const std::regex diagnostic(
        R"((.+?)(?:\((\d+)\)|:(\d+)(?::\d+)?): (?:\w+ )?(error|warning|note)[^:]*: (.*))");
    constexpr std::size_t longestLine = 1000; // std::regex recurses for each character.

    Origin origin;
    std::string cause;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        line.resize(std::min(line.size(), longestLine));
        std::smatch match;
        const bool starts = std::regex_match(line, match, diagnostic);
        if (!cause.empty() && (starts || line.empty() || line[0] != ' '))
            break;
        if (!cause.empty())
            cause += "\n" + line;
        else if (starts && match[4] == "error") {
            origin = {match[1], std::stoi(match[match[2].matched ? 2 : 3])};
            cause = match[5];
        }
    }

    if (cause.empty())
        refuse(source.origin, "the kernel does not compile: {}", log.substr(0, 4 * longestLine));
    if (isOurs(origin.file))
        origin = source.kernels.front().origin;
    for (const KernelSource::Symbol& kernel : source.kernels)
        if (cause.find("signatureOf") != std::string::npos && origin.file == kernel.origin.file &&
            origin.line == kernel.origin.line)
            refuse(origin,
                   "'{}' names no single __global__ function of {}; check the spelling, give a template its arguments, "
                   "and do not overload it{}",
                   kernel.name, source.origin.file, hint(kernel.name, kernelsIn(source.code)));
    // As NVRTC, g++ and clang complain of bytes that are not UTF-8.
    static const std::regex strayBytes(
        R"(unrecognized token|stray '\\[23]\d\d'|invalid UTF-8|not valid UTF-8|byte order mark)");
    if (std::regex_search(cause, strayBytes))
        refuse(origin, "{}{}", cause.substr(0, cause.find('\n')), saveAsUtf8);
    // As NVRTC, clang and g++ put it.
    static const std::regex unknown(R"(identifier ["'](\w+)["']|(\w+)\W{1,3} was not declared)");
    const std::string first = cause.substr(0, cause.find('\n'));
    if (std::smatch match; std::regex_search(first, match, unknown) && first.find("did you mean") == std::string::npos)
        cause.insert(first.size(), hint(match.str(1) + match.str(2), source.names));
    if (hasHostCode(source.code) && source.code.find("__CUDACC_RTC__") == std::string::npos)
        refuse(origin,
               "{}\nThe file seems to hold host code. Put #ifndef __CUDACC_RTC__ around that, or compile the file with "
               "nvcc -ptx and name the .ptx.",
               cause);
    refuse(origin, "{}{}", cause, advice);
}

} // namespace osgCuda::detail
