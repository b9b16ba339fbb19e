#include "FilePattern.h"

#include <osgCuda/Error>

#include <charconv>
#include <filesystem>
#include <regex>

namespace fs = std::filesystem;

FilePattern::FilePattern(const std::string& pattern) : _before(pattern)
{
    // Not the "%20d" of "my%20docs", nor the "%d" of "50%dark"; and nothing in the name of a folder that exists.
    static const std::regex number(R"((^|\D|\d(?!%d[a-zA-Z]))%(0\d|1?\d|)d)");
    std::error_code ignored;
    const std::size_t start = fs::is_directory(fs::path(pattern).parent_path(), ignored) ? pattern.rfind('/') + 1 : 0;
    const std::string rest = pattern.substr(start);
    if (std::smatch match; std::regex_search(rest, match, number)) {
        _before = pattern.substr(0, start) + match.prefix().str() + match.str(1);
        _after = match.suffix();
        _width = std::stoi("0" + match.str(2));
    }
}

FilePattern FilePattern::forOutput(const std::string& pattern, unsigned firstFrame)
{
    FilePattern made(pattern);
    const fs::path folder = fs::absolute(made.forFrame(firstFrame)).parent_path();
    if (std::error_code ignored; !fs::is_directory(folder, ignored))
        throw osgCuda::Error(osgCuda::Error::Kind::Input,
                             "cannot write " + pattern + ": there is no folder " + folder.string());
    return made;
}

std::string FilePattern::forFrame(unsigned frame) const
{
    if (!isNumbered())
        return _before;
    const std::string digits = std::to_string(frame);
    return _before + std::string(std::max(static_cast<std::size_t>(_width), digits.size()) - digits.size(), '0') +
           digits + _after;
}

std::set<unsigned> FilePattern::existing() const
{
    // The number is in the name of a file or of a folder.
    const fs::path start(_before + "0");
    const std::size_t before = start.filename().string().size() - 1;
    std::set<unsigned> frames;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(start).parent_path(), ignored)) {
        const std::string name = entry.path().filename();
        if (unsigned frame = 0; name.size() > before &&
                                std::from_chars(&name[before], name.data() + name.size(), frame).ec == std::errc() &&
                                fs::exists(forFrame(frame), ignored))
            frames.insert(frame);
    }
    return frames;
}
