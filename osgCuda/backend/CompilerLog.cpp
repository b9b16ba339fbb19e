// Turns what a compiler or linker said into an error at the user's line, in the user's names.
#include "backend/Compiler.h"

#include "backend/EmbeddedFiles.h"
#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Includes.h"

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

namespace osgCuda::detail {
namespace {

bool isOurs(const std::string& file)
{
    return file.rfind("__nv_", 0) == 0 || file.find("osgcuda-build-") != std::string::npos ||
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

/// Takes out the names and lines that generated code has around a pixel pass.
std::string inUsersWords(std::string cause, const KernelSource& source)
{
    static const std::array<std::pair<std::regex, const char*>, 4> generated{
        {{std::regex(R"((const )?osgCuda::detail::Colour)"), "a pixel (float, float2, float3 or float4)"},
         {std::regex(R"(\bosgcuda_value\d+)"), "pixel"},
         {std::regex(R"(\n *; \} \}\n *\^)"), ""},
         {std::regex(
              R"(\b([a-zA-Z]\w*?)__(number|time|dt|width|height|pitch|count|view|projection|inverse_projection)\b)"),
          "$1.$2"}}};
    for (const auto& [pattern, words] : generated)
        cause = source.names.empty() ? cause : std::regex_replace(cause, pattern, words);
    return cause;
}

/// For an error in what we add after the user's code. Returns if it knows no better words.
void explainKernel(const KernelSource& source, const KernelSource::Symbol& kernel, const std::string& cause)
{
    const auto has = [&](const char* words) { return cause.find(words) != std::string::npos; };
    if (has("osgcuda_member") || has("decompos") || has("NthOf"))
        refuse(kernel.origin,
               "a list does not fit its struct in '{}'; give one entry for each member, or where they are private or "
               "partly inherited, put a type before each, as in [\"pointer:table\", \"int:3\"]",
               kernel.name);
    if (has("parametersOf") || cause.find("Name expression") == 0 || has("osgcuda_symbols"))
        throw NoSingleKernel(Error::Kind::Input,
                             fmt::format("'{}' names no single __global__ function of {}; check the spelling, and give "
                                         "a template its arguments{}",
                                         kernel.name, source.origin.file, hint(kernel.name, kernelsIn(source.code))),
                             kernel.origin);
}

} // namespace

bool hasHostCode(const KernelSource& source)
{
    return mentions(source, {"<<<", "<< <", "cudaMalloc", "cudaMemcpy", "<iostream>", "<vector>", "int main("});
}

void refuseUndefined(const KernelSource& source, const std::string& log)
{
    // As ld and ptxas put it.
    static const std::regex undefined(R"((?:undefined reference to `|Unresolved extern \w+ ')([^']{1,300})')");
    if (std::smatch match; std::regex_search(log, match, undefined))
        refuse(source.origin, "the kernel uses '{}', which is declared but not defined",
               match.str(1).rfind("_Z", 0) == 0 ? boost::core::demangle(match.str(1).c_str()) : match.str(1));
    refuse(source.origin, "the kernel does not compile: {}", log.substr(0, 4000));
}

void refuseCompile(const KernelSource& source, const std::string& log)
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
        refuseUndefined(source, log);
    cause = inUsersWords(cause, source);
    if (isOurs(origin.file))
        origin = source.kernels.front().origin;
    for (const KernelSource::Symbol& kernel : source.kernels)
        if (origin.file == kernel.origin.file && origin.line == kernel.origin.line)
            explainKernel(source, kernel, cause);
    // As NVRTC and g++, and clang put it.
    static const std::regex missing(R"re(open source file "([^"]+)"|^(\S+): No such file|^'([^']+)' file not found)re");
    if (std::smatch match; std::regex_search(cause, match, missing))
        refuse(origin, "cannot find the header '{}'; if it is a library's, add its folder to include_dirs",
               match.str(1) + match.str(2) + match.str(3));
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
    refuse(origin, "{}", cause);
}

} // namespace osgCuda::detail
