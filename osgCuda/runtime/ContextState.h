#pragma once

#include "runtime/Snapshot.h"

namespace osgCuda::detail {

/// Runs a snapshot on the draw thread, with that draw's GL context current, and reports to its mailbox. Returns the
/// format of what a PostProcessNode may show now, or nothing if the passes did not run.
///
/// All state that this needs belongs to the contextID and not to the node, so it is freed on the draw thread whenever
/// the node goes, and a contextID that is used again starts clean.
std::optional<Format> draw(osg::State& state, const Snapshot& snapshot) noexcept;

} // namespace osgCuda::detail
