#include "runtime/ResultQueue.h"

#include "base/Errors.h"

#include <algorithm>

namespace osgCuda::detail {

void ResultQueue::push(const ViewKey* view, Download download)
{
    constexpr std::ptrdiff_t most = 16;
    const auto isOwn = [&](const Entry& entry) { return entry.view == view; };
    std::unique_lock lock(_mutex);
    _entries.push_back({view, std::move(download), _asks});
    std::ptrdiff_t newer = 0;
    const auto late = std::find_if(_entries.rbegin(), _entries.rend(),
                                   [&](const Entry& entry) { return isOwn(entry) && newer++ == most; });
    if (late == _entries.rend())
        return;
    if (late->asks != _asks) {
        // They are wanted, but with no swap to hold it back, the host can run far ahead of the device.
        const Device::Fence arrived = late->download.arrived;
        lock.unlock();
        arrived(true);
        return;
    }
    const auto oldest = std::find_if(_entries.begin(), _entries.end(), isOwn);
    oldest->download.recycle(); // The view's later copies into that memory are queued behind this one's.
    _entries.erase(oldest);
    lock.unlock();
    _status.warn(fmt::format("a node's results are not collected, so only those of its last {} frames are kept; let "
                             "the update traversal reach it, or call flushResults()",
                             most));
}

bool ResultQueue::empty() const
{
    const std::lock_guard lock(_mutex);
    return _entries.empty();
}

std::optional<Results> ResultQueue::next(bool wait)
{
    std::list<Entry> first; // Out of push()'s reach while the device is asked.
    std::unique_lock lock(_mutex);
    ++_asks;
    if (_entries.empty())
        return std::nullopt;
    first.splice(first.end(), _entries, _entries.begin());
    lock.unlock();

    bool arrived = false;
    const std::optional<Error> error = errorOf([&] { arrived = first.front().download.arrived(wait); });
    if (arrived || error)
        _status.setResultsError(error);
    if (arrived) {
        Results results = first.front().download.collect();
        _kept = std::move(first.front().download.kept);
        return results;
    }
    lock.lock();
    if (error) // The device has failed, so nothing behind this will arrive either.
        _entries.clear();
    else
        _entries.splice(_entries.begin(), first);
    return std::nullopt;
}

} // namespace osgCuda::detail
