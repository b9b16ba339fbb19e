#include "program/References.h"

#include "program/Includes.h"

#include <cstring>
#include <regex>

namespace osgCuda::detail {
namespace {

/// Calls `use` with the position, the kind and the names of each declaration, from the last.
template <class Use> void forEachDeclaration(const std::string& original, const Use& use)
{
    const std::string code = withoutComments(original);
    for (const char* own : {"struct texture", "class texture", "struct surface", "class surface"})
        if (const std::size_t at = code.find(own);
            at != std::string::npos && std::strchr(" \t\r\n{:;", code[at + std::strlen(own)]) != nullptr)
            return;
    static const std::regex declaration(
        R"(^(texture|surface)\s*<[^;{}()]*>\s*(\w+(?:\s*,\s*\w+)*)\s*(?:\([^;()]*\)\s*)?;)");
    static const std::regex start(R"((?:^|.*[;{}])\s*(?:static\s+|const\s+)*)");
    for (std::size_t at = code.size(); at-- > 0;) {
        if ((code[at] != 't' && code[at] != 's') ||
            (code.compare(at, 7, "texture") != 0 && code.compare(at, 7, "surface") != 0))
            continue;
        const std::size_t line = code.rfind('\n', at) + 1;
        const std::string before = code.substr(line, at - line);
        const std::string text = code.substr(at, 400);
        if (std::smatch match;
            before.size() < 400 && std::regex_search(text, match, declaration) && std::regex_match(before, start))
            use(at, match[1] == "surface", match.str(2));
    }
}

} // namespace

std::map<std::string, bool> referencesIn(const KernelSource& source)
{
    static const std::regex word(R"(\w+)");
    std::map<std::string, bool> references;
    const auto add = [&](std::size_t /*at*/, bool isSurface, const std::string& names) {
        for (std::sregex_iterator name(names.begin(), names.end(), word); name != std::sregex_iterator(); ++name)
            references[name->str()] = isSurface;
    };
    forEachDeclaration(source.code, add);
    for (const auto& header : findIncludes(source).found)
        forEachDeclaration(header.second, add);
    return references;
}

bool makeReferencesConstant(std::string& code)
{
    const std::string original = code;
    forEachDeclaration(original, [&](std::size_t at, bool /*isSurface*/, const std::string& /*names*/) {
        code.insert(at, "__constant__ ");
    });
    return code.size() != original.size();
}

} // namespace osgCuda::detail
