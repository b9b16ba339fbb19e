#include "runtime/Handover.h"

#include "base/Counters.h"
#include "base/Errors.h"

namespace osgCuda::detail {

template <class Work> void Handover::attempt(const Member& member, Work work)
{
    if (!member.job->error)
        member.job->error = errorOf(work);
}

template <class Work> void Handover::attemptForAll(Work work)
{
    if (const std::optional<Error> error = errorOf(work))
        for (const Member& member : _members)
            member.job->error = member.job->error.value_or(*error);
}

void Handover::forEachBinding(const Member& member, void (ImageBinding::*work)())
{
    attempt(member, [&] {
        for (ImageBinding* binding : member.runner->bindings())
            (binding->*work)();
    });
}

bool Handover::prepare(osg::State& state, const Member& member)
{
    const DeviceScope scope(member.runner->backend().device());
    attempt(member, [&] { member.job->status = member.runner->prepare(state, *member.job->snapshot); });
    return !member.job->error && member.job->status == Status::Ready;
}

void Handover::add(osg::State& state, Job& job, Runner& runner)
{
    const Member member{&job, &runner};
    if (!_members.empty() && &_members.front().runner->backend() != &runner.backend())
        flush();
    if (!prepare(state, member))
        return;
    const auto waits = [&](const ImageBinding* binding) { return binding->needsFromGl(_written); };
    if (std::any_of(runner.bindings().begin(), runner.bindings().end(), waits)) {
        flush();
        if (!prepare(state, member)) // Again, since it may have captured a buffer too early.
            return;
    }
    for (const ImageBinding* binding : runner.bindings())
        binding->addTo(_written);
    _members.push_back(member);
}

void Handover::gatherLinks()
{
    _links.clear();
    for (const Member& member : _members)
        if (!member.job->error)
            _links.insert(_links.end(), member.runner->links().begin(), member.runner->links().end());
}

void Handover::flush()
{
    if (_members.empty())
        return;
    BackendInstance& backend = _members.front().runner->backend();
    const DeviceScope scope(backend.device());

    for (const Member& member : _members)
        forEachBinding(member, &ImageBinding::beforeKernels);
    gatherLinks();
    ++counters().handovers;
    attemptForAll([&] { backend.transport().acquire(_links); });
    for (const Member& member : _members)
        attempt(member, [&] { member.runner->execute(*member.job->snapshot); });

    // What a failed node did start is unproven, and must end before GL gets its textures back.
    if (std::any_of(_members.begin(), _members.end(), [](const Member& m) { return m.job->error.has_value(); }))
        attemptForAll([&] { backend.device().wait(); });
    gatherLinks();
    attemptForAll([&] { backend.transport().release(_links); });

    for (const Member& member : _members) {
        forEachBinding(member, &ImageBinding::afterKernels);
        if (member.job->error)
            member.runner->remember(*member.job->error);
        else
            member.job->shown = member.runner->displayFormat();
    }
    _members.clear();
    _written.clear();
}

} // namespace osgCuda::detail
