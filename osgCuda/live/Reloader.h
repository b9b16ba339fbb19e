#pragma once

#include "live/FileWatch.h"
#include "runtime/Check.h"
#include "scene/NodeState.h"

namespace osgCuda::detail {

/// Reads a node's files again when they are saved. An edit is first checked and compiled on another thread, and takes
/// the place of the running pipeline only if that succeeds. If it then faults, the last good one comes back. For the
/// thread of the event traversal.
class Reloader final : public Editor, public std::enable_shared_from_this<Reloader>
{
public:
    /// An edit that is on trial no longer applies.
    void restart() override;
    bool poll(KernelNode& node, osgGA::EventVisitor& visitor) override;
    bool needsFrame();

private:
    struct Trial
    {
        Pipeline read; ///< From the file; or empty if there is none.
        osg::ref_ptr<osg::Node> model;
        SnapshotBuilder builder;
        std::shared_future<Checked> outcome;
    };

    /// What ran well before the last edit.
    struct Fallback
    {
        std::optional<Pipeline> declared;
        SnapshotBuilder builder;
    };

    /// Returns whether it went back.
    bool retreatFromFault(NodeState& state);
    /// Lets a viewer that draws on demand wake up for a save.
    void introduce(osgGA::EventVisitor& visitor);
    void begin(const NodeConfig& config, NodeStatus& status);
    Pipeline merged(const Pipeline& current) const;
    bool isDecided() const;

    bool _fresh = true;
    std::optional<Pipeline> _declared; ///< What the file said when the running pipeline was made from it.
    FileWatch _watch;
    std::shared_ptr<Trial> _trial;
    std::optional<Fallback> _fallback;
    std::vector<osg::observer_ptr<osg::View>> _views;
};

} // namespace osgCuda::detail
