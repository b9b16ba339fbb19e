#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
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

    /// One file on its way. Any thread may write it, until commit() or the end of its Drafts.
    struct Draft
    {
        std::string file;
        std::string name;                                  ///< To write to. It has the file's extension.
        std::optional<std::filesystem::perms> permissions; ///< Of the file that it replaces.

        /// Calls `writer` with the name. Throws its Error, which then names the file.
        void write(const std::function<void(const std::string&)>& writer) const;
    };

    /// Throws Error.
    Draft add(const std::string& file);
    void write(const std::string& file, const std::function<void(const std::string&)>& writer)
    {
        add(file).write(writer);
    }
    void commit();
    /// Removes the drafts, and allocates nothing.
    void discard() const noexcept;

private:
    std::map<std::string, std::string> _drafts; ///< By their targets.
};

} // namespace osgCuda::detail
