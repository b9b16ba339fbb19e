#pragma once

#include "runtime/Download.h"
#include "runtime/NodeStatus.h"

#include <list>
#include <utility>

namespace osgCuda::detail {

/// Results on their way from a node's draws to its update traversal.
class ResultQueue
{
public:
    explicit ResultQueue(NodeStatus& status) : _status(status) {}

    /// From any draw thread. A view's oldest make room if nobody collects them; otherwise it waits for them.
    void push(const ViewKey* view, Download download);
    bool empty() const;
    /// The next in order, if they have arrived or `wait` is set. For one thread at a time.
    std::optional<Results> next(bool wait);
    /// What the last of those has left on the device. For the same thread.
    std::vector<Download::Item> takeKept() { return std::exchange(_kept, {}); }

private:
    struct Entry
    {
        const ViewKey* view;
        Download download;
        unsigned long asks; ///< As of its push.
    };

    NodeStatus& _status;
    mutable std::mutex _mutex;
    std::list<Entry> _entries;
    std::vector<Download::Item> _kept;
    unsigned long _asks = 0; ///< Calls of next().
};

} // namespace osgCuda::detail
