#include "platform/Alarm.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace osgCuda::detail {
namespace {

using CurrentRing = std::atomic<const Alarm::Ring*>;

extern "C" void ringAlarm(int /*signal*/, siginfo_t* info, void* context)
{
    if (info->si_code != SI_TIMER)
        return;
    const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
    const auto code = registers.gregs[REG_RIP];
#else
    const auto code = registers.pc;
#endif
    if (const Alarm::Ring* ring = *static_cast<CurrentRing*>(info->si_value.sival_ptr))
        (*ring)(static_cast<std::uintptr_t>(code));
}

bool takeSignal()
{
    struct sigaction action = {};
    if (sigaction(SIGURG, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        return false;
    action.sa_sigaction = ringAlarm;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER; // A jump out of the handler would leave it blocked.
    return sigaction(SIGURG, &action, nullptr) == 0;
}

class ThreadTimer
{
public:
    ThreadTimer()
    {
        static const bool hasSignal = takeSignal();
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = SIGURG;
        event.sigev_value.sival_ptr = &_ring;
        event._sigev_un._tid = gettid();
        _exists = hasSignal && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &_timer) == 0;
    }
    ThreadTimer(const ThreadTimer&) = delete;
    ThreadTimer& operator=(const ThreadTimer&) = delete;

    ~ThreadTimer()
    {
        if (_exists)
            timer_delete(_timer);
    }

    /// Null stops it.
    void set(const Alarm::Ring* ring)
    {
        _ring = ring;
        const timespec period{0, ring != nullptr ? 10'000'000 : 0};
        if (const itimerspec setting{period, period}; _exists)
            timer_settime(_timer, 0, &setting, nullptr);
    }

private:
    CurrentRing _ring{nullptr};
    timer_t _timer{};
    bool _exists = false;
};

ThreadTimer& threadTimer()
{
    thread_local ThreadTimer timer;
    return timer;
}

} // namespace

Alarm::Alarm(Ring ring) : _ring(std::move(ring))
{
    threadTimer().set(&_ring);
}

Alarm::~Alarm()
{
    threadTimer().set(nullptr);
}

} // namespace osgCuda::detail
