#include "OutputFiles.h"

#include <osgCuda/Error>

#include <csignal>
#include <regex>

namespace fs = std::filesystem;

namespace {

volatile std::sig_atomic_t interrupted = 0;

const OutputFiles* current = nullptr;

/// The run ends at its next check, so that drafts are removed. A second Ctrl-C ends it at once.
extern "C" void interrupt(int signal)
{
    if (interrupted != 0 && signal != SIGHUP && signal != SIGPIPE) { // Those two repeat by themselves.
        OutputFiles::discardAll();
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
    interrupted = 1;
}

[[noreturn]] void refuse(const std::string& cause)
{
    throw osgCuda::Error(osgCuda::Error::Kind::Input, cause);
}

} // namespace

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
    current = this;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU})
        if (std::signal(signal, interrupt) == SIG_IGN && signal == SIGHUP) // As under nohup.
            std::signal(signal, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN); // A quota is then an error, as a full disk is.
}

OutputFiles::~OutputFiles()
{
    discard();
    current = nullptr;
}

void OutputFiles::discardAll()
{
    if (current != nullptr)
        current->discard();
}

bool OutputFiles::wasInterrupted()
{
    return interrupted != 0;
}

void OutputFiles::checkForInterrupt()
{
    if (wasInterrupted())
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, interruption);
}

void OutputFiles::commit()
{
    checkForInterrupt();
    Drafts::commit();
}
