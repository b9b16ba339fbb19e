#pragma once

#include "platform/ExitGuard.h"
#include "platform/Parallel.h"

#include <future>
#include <thread>

namespace osgCuda::detail {

/// One compile at a time, each on all cores: so nodes with the same kernels find them in the cache.
inline std::mutex backgroundTurn;

/// Does `work` on a thread of its own, for which nothing waits but the process's exit. It is skipped if `wanted` has
/// expired by its turn.
template <class Work> auto inBackground(std::weak_ptr<const void> wanted, Work work)
{
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future().share();
    std::thread([wanted = std::move(wanted), waiting = std::move(task)]() mutable {
        const ExitGuard guard;
        auto task = std::move(waiting); // What it holds goes before the guard.
        const std::lock_guard lock(backgroundTurn);
        unpinThread();
        if (!isExiting() && !wanted.expired())
            task();
    }).detach();
    return result;
}

} // namespace osgCuda::detail
