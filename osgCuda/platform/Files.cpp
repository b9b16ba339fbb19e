#include "platform/Files.h"

#include "base/Errors.h"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

namespace osgCuda::detail {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder(const std::string& prefix)
{
    std::error_code error;
    const fs::path base = fs::temp_directory_path(error);
    std::string name = fs::absolute(error ? "/tmp" : base) / (prefix + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
        fail("cannot make the folder {}: {}; set TMPDIR", name, std::generic_category().message(errno));
    _path = name;
}

TemporaryFolder::~TemporaryFolder()
{
    std::error_code ignored;
    fs::remove_all(_path, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const
{
    const fs::path file = _path / name;
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    writeBytes(file, content);
    return file;
}

bool makePrivateFolder(const fs::path& folder)
{
    std::error_code ignored;
    fs::create_directories(folder.parent_path(), ignored);
    mkdir(folder.c_str(), S_IRWXU);
    struct stat status
    {
    };
    return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isWritable(const fs::path& folder)
{
    return access(folder.c_str(), W_OK) == 0;
}

void writeBytes(const std::string& file, const std::string& content)
{
    std::ofstream stream(file, std::ios::binary);
    stream << content;
    stream.close();
    if (!stream)
        throw Error(Error::Kind::Runtime, "cannot write it: " + std::generic_category().message(errno), {file, 0});
}

} // namespace osgCuda::detail
