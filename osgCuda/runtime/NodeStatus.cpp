#include "runtime/NodeStatus.h"

#include <osg/Notify>

#include <algorithm>
#include <cstring>

namespace osgCuda::detail {
namespace {

/// Call it unlocked, since the application's notify handler may ask the node for its error.
void announce(const std::string& message)
{
    OSG_WARN << message << std::endl;
}

} // namespace

void NodeStatus::reportDraw(const Snapshot& snapshot, bool settled, const std::optional<Error>& error, Backend backend)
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
    _settled = settled ? snapshot.images : nullptr;
    _backend = backend;
    lock.unlock();
    if (news)
        announce(error->what());
}

void NodeStatus::setResultsError(const std::optional<Error>& error)
{
    std::unique_lock lock(_mutex);
    const bool news = error && !_resultsError && _errors.empty();
    _resultsError = error;
    lock.unlock();
    if (news)
        announce(error->what());
}

void NodeStatus::setEditError(const std::optional<Error>& error)
{
    std::unique_lock lock(_mutex);
    _editError = error;
    lock.unlock();
    if (error)
        announce(error->what());
}

void NodeStatus::keepAsEditError(const Error& error)
{
    const std::lock_guard lock(_mutex);
    _editError = error;
}

std::optional<Error> NodeStatus::drawError() const
{
    const std::lock_guard lock(_mutex);
    return _errors.empty() ? std::nullopt : std::optional(_errors.front().second);
}

void NodeStatus::setLoadError(const std::optional<Error>& error)
{
    const std::lock_guard lock(_mutex);
    _loadError = error;
}

std::optional<Error> NodeStatus::error() const
{
    const std::lock_guard lock(_mutex);
    if (_editError || _loadError)
        return _editError ? _editError : _loadError;
    return _errors.empty() ? _resultsError : _errors.front().second;
}

void NodeStatus::warn(const std::string& warning)
{
    std::unique_lock lock(_mutex);
    const bool news = _warnings.insert(warning).second;
    lock.unlock();
    if (news)
        announce("osgCuda: " + warning);
}

Backend NodeStatus::backend() const
{
    const std::lock_guard lock(_mutex);
    return _backend;
}

bool NodeStatus::hasSettled(const Setup& setup, const BoundImages* images) const
{
    const std::lock_guard lock(_mutex);
    return images != nullptr && _settled.lock().get() == images && (!_errors.empty() || !setup.program.evolves);
}

void NodeStatus::setPlanInputs(PlanInputs inputs)
{
    const std::lock_guard lock(_mutex);
    _planInputs = std::move(inputs);
}

PlanInputs NodeStatus::planInputs() const
{
    const std::lock_guard lock(_mutex);
    return _planInputs;
}

void NodeStatus::setTimings(Timings timings)
{
    const std::lock_guard lock(_mutex);
    _timings = std::move(timings);
}

Timings NodeStatus::timings() const
{
    const std::lock_guard lock(_mutex);
    return _timings;
}

} // namespace osgCuda::detail
