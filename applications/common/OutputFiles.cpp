#include "OutputFiles.h"

#include <osgCuda/Error>

#include <unistd.h>

#include <csignal>
#include <regex>

namespace fs = std::filesystem;

namespace {

volatile std::sig_atomic_t interrupted = 0;

/// The first signal ends the run at its next check, so that drafts are removed; a second ends it at once.
extern "C" void interrupt(int signal)
{
    interrupted = 1;
    std::signal(signal, SIG_DFL);
}

[[noreturn]] void refuse(const std::string& cause)
{
    throw osgCuda::Error(osgCuda::Error::Kind::Input, cause);
}

} // namespace

FilePattern::FilePattern(const std::string& pattern) : _before(pattern)
{
    if (std::smatch match; std::regex_search(pattern, match, std::regex(R"(%(\d{0,2})d)"))) {
        _before = match.prefix();
        _after = match.suffix();
        _width = std::stoi("0" + match.str(1));
    }
    std::error_code ignored;
    const fs::path first = fs::absolute(forFrame(0));
    if (!fs::is_directory(first.parent_path(), ignored))
        refuse("cannot write " + pattern + ": there is no folder " + first.parent_path().string());
}

std::string FilePattern::forFrame(unsigned frame) const
{
    if (!isNumbered())
        return _before;
    const std::string digits = std::to_string(frame);
    return _before + std::string(std::max(static_cast<std::size_t>(_width), digits.size()) - digits.size(), '0') +
           digits + _after;
}

OutputFiles::OutputFiles()
{
    std::signal(SIGINT, interrupt);
    std::signal(SIGTERM, interrupt);
    std::signal(SIGXFSZ, SIG_IGN); // A quota is then an error, as a full disk is.
}

void OutputFiles::checkForInterrupt()
{
    if (interrupted != 0)
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, "interrupted; no file was changed");
}

OutputFiles::~OutputFiles()
{
    std::error_code ignored;
    for (const auto& file : _drafts)
        fs::remove(file.second, ignored);
}

void OutputFiles::write(const std::string& file, const std::function<void(const std::string&)>& writer)
{
    // Through a link, it is the target that gets replaced.
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(fs::absolute(file));
    if (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))
        refuse("cannot write " + file + ": it is no ordinary file");
    const std::string draft =
        target.parent_path() / (".osgcuda-" + std::to_string(getpid()) + "-" + std::to_string(_drafts.size()) +
                                fs::path(file).extension().string());
    if (!_drafts.emplace(target, draft).second)
        refuse(file + " is named for two outputs");
    try {
        writer(draft);
    } catch (const osgCuda::Error& error) {
        const std::string message = error.what();
        throw osgCuda::Error(error.kind(),
                             message.rfind(draft, 0) == 0 ? file + message.substr(draft.size()) : message);
    }
}

void OutputFiles::commit()
{
    checkForInterrupt();
    for (const auto& [target, draft] : _drafts)
        fs::rename(draft, target);
    _drafts.clear();
}
