#pragma once

#include <filesystem>
#include <string>

namespace osgCuda::detail {

/// A new folder, private to the user, that goes with all its content.
class TemporaryFolder
{
public:
    /// Throws Error.
    explicit TemporaryFolder(const std::string& prefix);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return _path; }
    /// Makes the folders on the way too. Throws Error.
    std::string write(const std::string& name, const std::string& content) const;

private:
    std::filesystem::path _path;
};

/// Makes the folder if need be. Returns whether it is the user's, and nobody else can write to it.
bool makePrivateFolder(const std::filesystem::path& folder);

bool isWritable(const std::filesystem::path& folder);

/// Throws Error, naming the file.
void writeBytes(const std::string& file, const std::string& content);

} // namespace osgCuda::detail
