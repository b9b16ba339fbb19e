#include "platform/Parallel.h"

#include "platform/Crash.h"

#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace osgCuda::detail {
namespace {

// Read when the library loads, which is before a viewer pins anything, and still honours taskset.
const cpu_set_t allowedCores = []() noexcept {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
}();

} // namespace

void unpinThread()
{
    thread_local bool done = false;
    if (!done)
        sched_setaffinity(0, sizeof allowedCores, &allowedCores);
    done = true;
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work)
{
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<std::size_t> next{0};
    std::mutex mutex;
    std::size_t failedAt = count;
    std::exception_ptr failure;

#pragma omp parallel if (count > 1)
    {
        if (std::this_thread::get_id() != caller)
            unpinThread();
        ensureSignalStack();
        for (std::size_t i = next++; i < count; i = next++) {
            try {
                work(i);
            } catch (...) {
                next = count;
                const std::lock_guard lock(mutex);
                if (i < failedAt) {
                    failedAt = i;
                    failure = std::current_exception();
                }
            }
        }
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace osgCuda::detail
