#include "platform/ExitGuard.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace osgCuda::detail {
namespace {

// Without destructors, so that they outlast every exit handler.
std::atomic<bool> exiting{false};
std::atomic<int> guards{0};
thread_local int ownGuards = 0; // A callback pass may call exit() itself.
const pid_t process = getpid(); // A forked child has none of the threads that hold guards.

void drain()
{
    // The limit is for a callback pass that waits for the very thread that exits.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    if (exiting.exchange(true) || getpid() != process)
        return;
    while (guards > ownGuards && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// The exiting thread's thread_locals go before any exit handler, even one that NVRTC registers during a compile.
/// If another thread exits or loads the library, the handler that the first guard registers has to do.
const bool armed = []() noexcept {
    struct Drain
    {
        ~Drain() { drain(); }
    };
    if (gettid() == getpid()) {
        thread_local const Drain atExit;
    }
    return true;
}();

} // namespace

ExitGuard::ExitGuard()
{
    ++ownGuards;
    ++guards;
}

ExitGuard::~ExitGuard()
{
    // At the end of the first draw, so that it is newer than the driver's handlers and runs before them.
    [[maybe_unused]] static const bool registered = armed && std::atexit(drain) == 0;
    --guards;
    --ownGuards;
}

bool isExiting()
{
    return exiting;
}

} // namespace osgCuda::detail
