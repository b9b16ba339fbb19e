#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace osgCuda::detail {

/// Files that appear whole, and all or none: each is written under another name, until commit().
class Drafts
{
public:
    Drafts() = default;
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    /// Removes what was not committed.
    ~Drafts();

    /// `writer` gets the name to write to, which has the file's extension. Throws Error.
    void write(const std::string& file, const std::function<void(const std::string&)>& writer);
    void commit();
    /// Removes the drafts, and allocates nothing.
    void discard() const noexcept;

private:
    std::map<std::filesystem::path, std::filesystem::path> _drafts; ///< By their targets.
};

} // namespace osgCuda::detail
