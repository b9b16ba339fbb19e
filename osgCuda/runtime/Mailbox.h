#pragma once

#include "runtime/Download.h"
#include "runtime/Snapshot.h"

#include <osgCuda/Timings.h>

#include <condition_variable>

namespace osgCuda::detail {

/// What a draw has learnt of the view and the backend, for work that is done away from it.
struct PlanInputs
{
    int width = 1280;
    int height = 720;
    std::map<std::string, TextureFacts> textures;
    std::shared_ptr<const Compiler> compiler; ///< Null before the first draw.
    bool onCpu = false;
    std::set<std::string> wholeParameters; ///< Those that some pass takes as integers.
};

/// What draws send back to a node: errors, results and progress. Any thread may use it, and it outlives the node for
/// as long as a draw needs it.
class Mailbox
{
public:
    /// A snapshot has been taken, and will be drawn soon.
    void expect(const Snapshot& snapshot);
    /// It will not be after all.
    void forget(const ViewKey* view, unsigned frameNumber);
    void beginDraw(const Snapshot& snapshot);
    /// Without `settled`, kernels are still compiling. An error that no view has yet goes to osg::notify.
    void endDraw(const Snapshot& snapshot, bool settled, const std::optional<Error>& error, Backend backend);

    /// Why the last edit of the node's files was refused, if it was. An error goes to osg::notify.
    void setEditError(const std::optional<Error>& error);
    /// Why the node's file was refused. The draws announce it.
    void setLoadError(const std::optional<Error>& error);
    /// One of those; or else the oldest error that a live view still has.
    std::optional<Error> error() const;
    Backend backend() const;
    /// Whether more frames would show or deliver nothing new: no results are asked for or left to collect, and a frame
    /// with this setup has failed, or has run a program that does not evolve.
    bool isIdle(const Setup* setup) const;

    void post(PlanInputs sight);
    PlanInputs sight() const;
    void post(Timings timings);
    Timings timings() const;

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
    std::optional<Error> _editError;
    std::optional<Error> _loadError;
    PlanInputs _sight;
    Timings _timings;
    Backend _backend = Backend::Auto;
    std::weak_ptr<const Setup> _settled;
    std::deque<Download> _downloads;
};

} // namespace osgCuda::detail
