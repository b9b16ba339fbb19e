#include "MemoryCap.h"

#include "OutputFiles.h"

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

extern "C" void endUnderCap()
{
    if (!guarding)
        return;
    OutputFiles::discardAll();
    MemoryCap::mention();
    _exit(3);
}

extern "C" void crashUnderCap(int signal)
{
    endUnderCap();
    std::raise(signal);
}

} // namespace

MemoryCap::MemoryCap()
{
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
    struct sigaction action
    {
    };
    action.sa_handler = crashUnderCap;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT})
        sigaction(signal, &action, nullptr);
}

MemoryCap::~MemoryCap()
{
    guarding = false;
}

void MemoryCap::mention()
{
    [[maybe_unused]] const auto written = write(STDERR_FILENO, capMessage.data(), std::strlen(capMessage.data()));
}
