#include "runtime/PendingDraws.h"

#include <algorithm>

namespace osgCuda::detail {

void PendingDraws::expect(const ViewKey* view, unsigned frameNumber)
{
    const std::lock_guard lock(_mutex);
    // Drawing lags by a frame at most, so anything older was dropped.
    const auto dropped = [&](const auto& e) { return e.second + 2 < frameNumber || e.second > frameNumber; };
    _expected.erase(std::remove_if(_expected.begin(), _expected.end(), dropped), _expected.end());
    _expected.emplace_back(view, frameNumber);
}

void PendingDraws::forget(const ViewKey* view, unsigned frameNumber)
{
    const std::lock_guard lock(_mutex);
    const auto past = [&](const auto& e) { return e.first == view && e.second <= frameNumber; };
    _expected.erase(std::remove_if(_expected.begin(), _expected.end(), past), _expected.end());
    _progress.notify_all();
}

void PendingDraws::begin(const ViewKey* view, unsigned frameNumber)
{
    std::unique_lock lock(_mutex);
    ++_drawing;
    lock.unlock();
    forget(view, frameNumber);
}

void PendingDraws::end()
{
    const std::lock_guard lock(_mutex);
    --_drawing;
    _progress.notify_all();
}

void PendingDraws::wait()
{
    // A viewer that stops may drop a culled frame, so a draw that has not begun gets only so long.
    constexpr std::chrono::seconds patience(10);
    std::unique_lock lock(_mutex);
    while (!_expected.empty() || _drawing > 0)
        if (_progress.wait_for(lock, patience) == std::cv_status::timeout && _drawing == 0)
            _expected.clear();
}

} // namespace osgCuda::detail
