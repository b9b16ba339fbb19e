#pragma once

#include "runtime/ContextState.h"
#include "runtime/Runner.h"

namespace osgCuda::detail {

/// Takes consecutive nodes from GL to their device and back in one trip, since the trip costs far more than most
/// kernels. A node that fails has its error, and the others go on. For the draw thread.
class Handover
{
public:
    /// Prepares the job. Where it cannot share the trip of those before it, they run first.
    void add(osg::State& state, Job& job, Runner& runner);
    /// Runs what was added.
    void flush();

private:
    struct Member
    {
        Job* job;
        Runner* runner;
    };

    static bool prepare(osg::State& state, const Member& member);
    template <class Work> static void attempt(const Member& member, Work work);
    template <class Work> void attemptForAll(Work work);
    static void forEachBinding(const Member& member, void (ImageBinding::*work)());
    void gatherLinks();

    std::vector<Member> _members;
    std::vector<Link*> _links;
    Written _written;
};

} // namespace osgCuda::detail
