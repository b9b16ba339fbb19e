#include "LastWords.h"

#include "OutputFiles.h"
#include "platform/Crash.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace {

std::array<char, 160> capMessage{}; // Made early, since a signal handler cannot.
std::atomic<bool> guarding{false};
std::atomic<bool> hasCrashed{false};

void say(const char* text)
{
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text, std::strlen(text));
}

extern "C" void endUnderCap()
{
    if (!guarding)
        return;
    OutputFiles::discardAll();
    LastWords::mentionCap();
    _exit(3);
}

extern "C" void endAfterCrash(int signal)
{
    if (const char* pass = osgCuda::detail::runningPass()) {
        while (hasCrashed.exchange(true)) // Other threads run the same kernel.
            pause();
        OutputFiles::discardAll();
        LastWords::mentionCap();
        for (const char* words : {"osgcuda: ", pass, " has crashed; --strict may tell its line\n"})
            say(words);
        _exit(3);
    }
    endUnderCap();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

LastWords::LastWords()
{
    struct sigaction action = {};
    action.sa_handler = endAfterCrash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL})
        sigaction(signal, &action, nullptr);

    rlimit space{};
    rlimit data{};
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t cap = std::min(space.rlim_cur, data.rlim_cur);
    if (cap == RLIM_INFINITY)
        return;
    std::snprintf(capMessage.data(), capMessage.size(),
                  "osgcuda: stopped under a cap of %lu MB on memory (ulimit -v or -d), which may be too little\n",
                  cap / 1000000);
    mallopt(M_ARENA_MAX, 1); // Each further one reserves 64 MB.
    guarding = true;
    std::atexit(endUnderCap);
}

LastWords::~LastWords()
{
    guarding = false;
}

void LastWords::mentionCap()
{
    say(capMessage.data());
}
