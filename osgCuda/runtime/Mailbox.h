#pragma once

#include "runtime/Download.h"
#include "runtime/Snapshot.h"

#include <condition_variable>

namespace osgCuda::detail {

/// What draws send back to a node: errors, results and progress. Any thread may use it, and it outlives the node for
/// as long as a draw needs it.
class Mailbox
{
public:
    /// A snapshot has been taken, and will be drawn soon.
    void expect(const Snapshot& snapshot);
    void beginDraw(const Snapshot& snapshot);
    /// Without `settled`, kernels are still compiling. An error that no view has yet goes to osg::notify.
    void endDraw(const Snapshot& snapshot, bool settled, const std::optional<Error>& error, Backend backend);

    /// The oldest error that a live view still has.
    std::optional<Error> error() const;
    Backend backend() const;
    /// Whether a frame with this setup has run, or failed, and the results are all collected.
    bool isIdle(const Setup* setup) const;

    void post(Download download);
    /// The next results in order, if they have arrived or `wait` is set. For one thread at a time.
    std::optional<Results> next(bool wait);

    /// Until the draws that are expected have ended.
    void waitForDraws();

private:
    mutable std::mutex _mutex;
    std::condition_variable _progress;
    std::vector<std::pair<const ViewKey*, unsigned>> _expected; ///< With the frame's number.
    unsigned _drawing = 0;
    std::vector<std::pair<std::weak_ptr<const ViewKey>, Error>> _errors;
    std::optional<Error> _lostResults;
    Backend _backend = Backend::Auto;
    std::weak_ptr<const Setup> _settled;
    std::deque<Download> _downloads;
};

} // namespace osgCuda::detail
