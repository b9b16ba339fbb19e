#include "OutputFiles.h"

#include <osgCuda/Error>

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

void OutputFiles::commit()
{
    checkForInterrupt();
    Drafts::commit();
}
