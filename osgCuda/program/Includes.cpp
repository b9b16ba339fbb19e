#include "program/Includes.h"

#include "base/Errors.h"
#include "base/ReadFile.h"

#include <algorithm>
#include <functional>

namespace osgCuda::detail {
namespace {

namespace fs = std::filesystem;

/// Calls `use` with the place and the name of each #include. Returns false if some file is named in another way.
template <class Use> bool forEachInclude(const std::string& text, Use use)
{
    const std::string code = withoutComments(text);
    bool complete = code.find("__has_include") == std::string::npos;
    for (std::size_t at = code.find('#'); at != std::string::npos; at = code.find('#', at + 1)) {
        const std::size_t word = code.find_first_not_of(" \t", at + 1);
        if (word == std::string::npos || code.compare(word, 7, "include") != 0)
            continue;
        const std::size_t open = code.find_first_not_of(" \t", word + 7);
        if (open == std::string::npos || (code[open] != '"' && code[open] != '<'))
            complete = false;
        else
            use(open + 1, code.substr(open + 1, code.find_first_of("\">\n", open + 1) - open - 1));
    }
    return complete;
}

std::vector<fs::path> placesOf(const std::string& name, const fs::path& folder, const KernelSource& source)
{
    std::vector<fs::path> places{folder / name};
    for (const std::string& includeDir : source.includeDirs)
        places.push_back(fs::path(includeDir) / name);
    return places;
}

bool isFile(const fs::path& file)
{
    std::error_code absent;
    return fs::is_regular_file(file, absent);
}

} // namespace

std::string withoutComments(std::string code)
{
    for (std::size_t at = 0; (at = code.find_first_of("\"/", at)) != std::string::npos;) {
        std::size_t end = at + 1;
        if (code[at] == '"') {
            while (end < code.size() && code[end] != '"' && code[end] != '\n')
                end += code[end] == '\\' ? 2 : 1;
            ++end;
        } else if (code[end] == '/' || code[end] == '*') {
            end = code[end] == '/' ? code.find('\n', at) : std::min(code.find("*/", at + 2), code.size()) + 2;
            for (; at < std::min(end, code.size()); ++at)
                code[at] = code[at] == '\n' ? '\n' : ' ';
        }
        at = end;
    }
    return code;
}

Includes findIncludes(const KernelSource& source)
{
    Includes includes;
    std::set<fs::path> seen;
    const std::function<void(const std::string&, const fs::path&)> scan = [&](const std::string& code,
                                                                              const fs::path& folder) {
        const bool complete = forEachInclude(code, [&](std::size_t /*at*/, const std::string& name) {
            for (const fs::path& file : placesOf(name, folder, source))
                if (!isFile(file))
                    includes.absent.insert(file);
                else if (seen.insert(fs::weakly_canonical(file)).second)
                    scan(includes.found[file] = readSource(file, {}), file.parent_path());
        });
        includes.complete = includes.complete && complete;
    };
    scan(source.code, source.includeDirs.front());
    return includes;
}

bool mentions(const KernelSource& source, std::initializer_list<const char*> words)
{
    const auto isIn = [&](const std::string& code) {
        return std::any_of(words.begin(), words.end(),
                           [&](const char* word) { return code.find(word) != std::string::npos; });
    };
    const auto found = isIn(source.code) ? Includes{}.found : findIncludes(source).found;
    return isIn(source.code) ||
           std::any_of(found.begin(), found.end(), [&](const auto& header) { return isIn(header.second); });
}

std::map<std::string, std::string> embedIncludes(KernelSource& source, bool (*isBuiltIn)(const std::string& name))
{
    const Includes includes = findIncludes(source);
    if (!includes.complete) // A file that came in both ways would escape its #pragma once.
        return {};
    std::map<fs::path, std::string> names;
    for (const auto& header : includes.found)
        names.emplace(fs::weakly_canonical(header.first), fmt::format("osgcuda-header-{}", names.size()));
    const auto redirect = [&](const std::string& code, const fs::path& folder) {
        std::string changed;
        std::size_t done = 0;
        forEachInclude(code, [&](std::size_t at, const std::string& name) {
            const std::vector<fs::path> places = placesOf(name, folder, source);
            const auto file = std::find_if(places.begin() + (code[at - 1] == '<' ? 1 : 0), places.end(), isFile);
            const auto found = file != places.end() ? names.find(fs::weakly_canonical(*file)) : names.end();
            if (found == names.end() || isBuiltIn(name) || at < done)
                return;
            changed += code.substr(done, at - done) + found->second;
            done = at + name.size();
        });
        return changed + code.substr(done);
    };
    std::map<std::string, std::string> headers;
    for (const auto& [file, code] : includes.found)
        headers[names.at(fs::weakly_canonical(file))] = lineDirective({file, 1}) + redirect(code, file.parent_path());
    source.code = redirect(source.code, source.includeDirs.front());
    return headers;
}

} // namespace osgCuda::detail
