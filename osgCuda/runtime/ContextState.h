#pragma once

#include "gl/GuardedDraw.h"
#include "runtime/Snapshot.h"

namespace osgCuda::detail {

enum class Status { Ready, Compiling, Skipped, Repeated };

/// One snapshot to run, and what came of it.
struct Job
{
    explicit Job(const Snapshot& taken) : snapshot(&taken) {}

    const Snapshot* snapshot;
    Status status = Status::Skipped;
    Backend backend = Backend::Auto;
    std::optional<Error> error;  ///< One that has an error already does not run, and reports it.
    std::optional<Format> shown; ///< Of what a PostProcessNode may show now; nothing if the passes did not run.
};

/// Runs consecutive nodes on the draw thread, with that draw's GL context current, and gives them their feedback.
///
/// All state that this needs belongs to the contextID and not to the node, so it is freed on the draw thread whenever
/// the node goes, and a contextID that is used again starts clean.
void draw(osg::State& state, std::vector<Job>& jobs) noexcept;

// These two are for drawables. They report what fails to osg::notify.

/// One of a program's draws, from the buffers that the node has in that view.
void drawBuffers(osg::State& state, const std::weak_ptr<const ViewKey>& view, const Setup& setup,
                 std::size_t index) noexcept;
void drawGuarded(osg::State& state, const gl::Primitives& primitives) noexcept;

} // namespace osgCuda::detail
