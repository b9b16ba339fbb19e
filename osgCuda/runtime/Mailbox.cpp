#include "runtime/Mailbox.h"

#include <osg/Notify>

#include <algorithm>
#include <cstring>

namespace osgCuda::detail {
namespace {

void announce(const Error& error)
{
    OSG_WARN << error.what() << std::endl;
}

} // namespace

void Mailbox::expect(const Snapshot& snapshot)
{
    const std::lock_guard lock(_mutex);
    // Drawing lags by a frame at most, so anything older was dropped.
    const auto dropped = [&](const auto& e) {
        return e.second + 2 < snapshot.frameNumber || e.second > snapshot.frameNumber;
    };
    _expected.erase(std::remove_if(_expected.begin(), _expected.end(), dropped), _expected.end());
    _expected.emplace_back(snapshot.view.get(), snapshot.frameNumber);
}

void Mailbox::forget(const ViewKey* view, unsigned frameNumber)
{
    const std::lock_guard lock(_mutex);
    const auto past = [&](const auto& e) { return e.first == view && e.second <= frameNumber; };
    _expected.erase(std::remove_if(_expected.begin(), _expected.end(), past), _expected.end());
    _progress.notify_all();
}

void Mailbox::beginDraw(const Snapshot& snapshot)
{
    std::unique_lock lock(_mutex);
    ++_drawing;
    lock.unlock();
    forget(snapshot.view.get(), snapshot.frameNumber);
}

void Mailbox::endDraw(const Snapshot& snapshot, bool settled, const std::optional<Error>& error, Backend backend)
{
    std::unique_lock lock(_mutex);
    const bool news = error && std::none_of(_errors.begin(), _errors.end(), [&](const auto& known) {
                          return std::strcmp(known.second.what(), error->what()) == 0;
                      });
    const auto outdated = [&](const auto& known) {
        return known.first.expired() || known.first.lock() == snapshot.view;
    };
    _errors.erase(std::remove_if(_errors.begin(), _errors.end(), outdated), _errors.end());
    if (error)
        _errors.emplace_back(snapshot.view, *error);
    _settled = settled ? snapshot.setup : nullptr;
    _backend = backend;

    // Unlocked, since the application's notify handler may ask the node for its error.
    lock.unlock();
    if (news)
        announce(*error);
    lock.lock();
    --_drawing;
    _progress.notify_all();
}

std::optional<Error> Mailbox::error() const
{
    const std::lock_guard lock(_mutex);
    if (_editError || _loadError)
        return _editError ? _editError : _loadError;
    return _errors.empty() ? _lostResults : _errors.front().second;
}

void Mailbox::setLoadError(const std::optional<Error>& error)
{
    const std::lock_guard lock(_mutex);
    _loadError = error;
}

void Mailbox::setEditError(const std::optional<Error>& error)
{
    std::unique_lock lock(_mutex);
    _editError = error;
    lock.unlock();
    if (error)
        announce(*error);
}

void Mailbox::post(PlanInputs sight)
{
    const std::lock_guard lock(_mutex);
    _sight = std::move(sight);
}

PlanInputs Mailbox::sight() const
{
    const std::lock_guard lock(_mutex);
    return _sight;
}

void Mailbox::post(Timings timings)
{
    const std::lock_guard lock(_mutex);
    _timings = std::move(timings);
}

Timings Mailbox::timings() const
{
    const std::lock_guard lock(_mutex);
    return _timings;
}

Backend Mailbox::backend() const
{
    const std::lock_guard lock(_mutex);
    return _backend;
}

bool Mailbox::isIdle(const Setup* setup) const
{
    const std::lock_guard lock(_mutex);
    return setup != nullptr && _settled.lock().get() == setup && _downloads.empty() && setup->program.results.empty() &&
           (!_errors.empty() || !setup->program.evolves);
}

void Mailbox::post(Download download)
{
    const std::lock_guard lock(_mutex);
    _downloads.push_back(std::move(download));
}

std::optional<Results> Mailbox::next(bool wait)
{
    std::unique_lock lock(_mutex);
    if (_downloads.empty())
        return std::nullopt;
    Download& first = _downloads.front(); // Pushing at the back leaves this in place.
    lock.unlock();
    try {
        if (!first.arrived(wait))
            return std::nullopt;
        Results results = first.collect();
        lock.lock();
        _downloads.pop_front();
        return results;
    } catch (const Error& error) {
        // The device has failed, so nothing behind this will arrive either.
        lock.lock();
        const bool news = !_lostResults && _errors.empty();
        _lostResults = error;
        _downloads.clear();
        lock.unlock();
        if (news)
            announce(error);
        return std::nullopt;
    }
}

void Mailbox::waitForDraws()
{
    // A viewer that stops may drop a culled frame, so a draw that has not begun gets only so long.
    constexpr std::chrono::seconds patience(10);
    std::unique_lock lock(_mutex);
    while (!_expected.empty() || _drawing > 0)
        if (_progress.wait_for(lock, patience) == std::cv_status::timeout && _drawing == 0)
            _expected.clear();
}

} // namespace osgCuda::detail
