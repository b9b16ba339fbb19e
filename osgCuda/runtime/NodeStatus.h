#pragma once

#include "backend/Compiler.h"
#include "model/DeviceTraits.h"
#include "plan/Shapes.h"
#include "runtime/Snapshot.h"

#include <osgCuda/Timings.h>

namespace osgCuda::detail {

/// What a draw has learnt of the view and the backend, for work that is done away from it.
struct PlanInputs
{
    int width = 1280;
    int height = 720;
    std::map<std::string, TextureFacts> textures;
    std::shared_ptr<const Compiler> compiler; ///< Null before the first draw, as `traits` is.
    const DeviceTraits* traits = nullptr;
    std::set<std::string> wholeParameters; ///< Those that some pass takes as integers.
    int gpu = -1;                          ///< The device's.
};

/// How a node is doing. Any thread may use it.
class NodeStatus
{
public:
    /// Without `settled`, kernels are still compiling. An error that no view has yet goes to osg::notify.
    void reportDraw(const Snapshot& snapshot, bool settled, const std::optional<Error>& error, Backend backend);
    /// Why results did not arrive, until some do. It goes to osg::notify unless a draw has failed too.
    void setResultsError(const std::optional<Error>& error);
    /// Why the last edit of the node's files was refused, if it was. An error goes to osg::notify.
    void setEditError(const std::optional<Error>& error);
    /// The same for one that a draw has announced.
    void keepAsEditError(const Error& error);
    /// Why the node's file was refused. The draws announce it.
    void setLoadError(const std::optional<Error>& error);
    /// One of the last two; or else the oldest error that a live view still has.
    std::optional<Error> error() const;
    std::optional<Error> drawError() const;

    /// Each goes to osg::notify once.
    void warn(const std::string& warning);

    Backend backend() const;
    /// Whether a frame with these images has failed, or has run a program that does not evolve.
    bool hasSettled(const Setup& setup, const BoundImages* images) const;

    void setPlanInputs(PlanInputs inputs);
    PlanInputs planInputs() const;
    void setTimings(Timings timings);
    Timings timings() const;

private:
    mutable std::mutex _mutex;
    std::vector<std::pair<std::weak_ptr<const ViewKey>, Error>> _errors;
    std::optional<Error> _resultsError;
    std::optional<Error> _editError;
    std::optional<Error> _loadError;
    std::set<std::string> _warnings;
    PlanInputs _planInputs;
    Timings _timings;
    Backend _backend = Backend::Auto;
    std::weak_ptr<const BoundImages> _settled;
};

} // namespace osgCuda::detail
