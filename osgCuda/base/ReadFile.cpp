#include "base/ReadFile.h"

#include "base/Errors.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace osgCuda::detail {

std::string readFile(const std::string& path, const Origin& origin, std::size_t limit)
{
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        refuse(origin, "cannot read '{}': {}", path, error.message());
    if (size > limit)
        refuse(origin, "'{}' has {} bytes, and the limit for such a file is {} MiB", path, size, limit >> 20U);
    std::string content(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size)))
        refuse(origin, "cannot read '{}': {}", path, std::generic_category().message(errno));
    return content;
}

std::string readTextFile(const std::string& path, const Origin& origin)
{
    const std::string content = readFile(path, origin, maxTextBytes);
    if (content.find('\0') != std::string::npos)
        refuse(origin, "'{}' is UTF-16 or not text at all; save it as UTF-8", path);
    return content.substr(content.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
}

} // namespace osgCuda::detail
