#include "platform/Drafts.h"

#include "base/Errors.h"

#include <cstdio>
#include <fstream>
#include <random>

namespace osgCuda::detail {

Drafts::~Drafts()
{
    discard();
}

void Drafts::discard() const noexcept
{
    for (const auto& file : _drafts)
        std::remove(file.second.c_str());
}

Drafts::Draft Drafts::add(const std::string& file)
{
    namespace fs = std::filesystem;
    // Through a link, it is the target that gets replaced.
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(fs::absolute(file));
    if (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))
        refuse({}, "cannot write {}: it is no ordinary file", file);
    std::random_device random;
    const std::string draft = target.parent_path() / fmt::format(".osgcuda-{:x}{:x}{}", random(), random(),
                                                                 fs::path(file).extension().string());
    if (!_drafts.emplace(target, draft).second)
        refuse({}, "{} is named for two outputs", file);
    // What replaces a private file is private from its first byte.
    const fs::file_status replaced = fs::status(target, ignored);
    if (fs::exists(replaced) && std::ofstream(draft))
        fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write, ignored);
    return {file, draft, fs::exists(replaced) ? std::optional(replaced.permissions()) : std::nullopt};
}

void Drafts::Draft::write(const std::function<void(const std::string&)>& writer) const
{
    try {
        writer(name);
    } catch (const Error& error) {
        const std::string message = error.what();
        throw Error(error.kind(), message.rfind(name, 0) == 0 ? file + message.substr(name.size()) : message);
    }
    if (std::error_code ignored; permissions)
        std::filesystem::permissions(name, *permissions, ignored);
}

void Drafts::commit()
{
    for (const auto& [target, draft] : _drafts) {
        std::error_code error;
        if (std::filesystem::rename(draft, target, error); error)
            fail("cannot write {}: {}", target, error.message());
    }
    _drafts.clear();
}

} // namespace osgCuda::detail
