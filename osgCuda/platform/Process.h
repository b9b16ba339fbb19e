#pragma once

#include <filesystem>
#include <string>
#include <vector>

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

/// The executable that a name means on PATH, or empty.
std::filesystem::path findProgram(const std::string& name);

/// Runs a program without a shell, in the C locale, and returns all that it printed. Throws Error if it cannot start.
/// The exit status is not reported, since an application that ignores SIGCHLD never gets one: look for the product.
std::string runProgram(const std::vector<std::string>& words);

} // namespace osgCuda::detail
