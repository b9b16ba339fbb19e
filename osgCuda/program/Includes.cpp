#include "program/Includes.h"

#include "base/ReadFile.h"

namespace osgCuda::detail {
namespace {

namespace fs = std::filesystem;

class Finder
{
public:
    explicit Finder(const KernelSource& source) : _folders(source.includeDirs) { scan(source.code, _folders.front()); }

    Includes result;

private:
    void scan(const std::string& code, const fs::path& folder)
    {
        result.complete = result.complete && code.find("__has_include") == std::string::npos;
        for (std::size_t at = code.find('#'); at != std::string::npos; at = code.find('#', at + 1)) {
            const std::size_t word = code.find_first_not_of(" \t", at + 1);
            if (word == std::string::npos || code.compare(word, 7, "include") != 0)
                continue;
            const std::size_t open = code.find_first_not_of(" \t", word + 7);
            if (open == std::string::npos || (code[open] != '"' && code[open] != '<')) {
                result.complete = false;
                continue;
            }
            const std::string name = code.substr(open + 1, code.find_first_of("\">\n", open + 1) - open - 1);
            add(folder / name);
            for (const std::string& includeDir : _folders)
                add(fs::path(includeDir) / name);
        }
    }

    void add(const fs::path& file)
    {
        std::error_code error;
        if (!fs::is_regular_file(file, error))
            result.absent.insert(file);
        else if (_seen.insert(fs::canonical(file, error)).second)
            scan(result.found[file] = readFile(file, {}, maxTextBytes), file.parent_path());
    }

    std::vector<std::string> _folders;
    std::set<fs::path> _seen;
};

} // namespace

Includes findIncludes(const KernelSource& source)
{
    return Finder(source).result;
}

} // namespace osgCuda::detail
