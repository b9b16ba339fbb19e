#pragma once

#include "live/FileWatch.h"
#include "runtime/Mailbox.h"
#include "scene/NodeConfig.h"

#include <osgGA/EventVisitor>

namespace osgCuda::detail {

/// Reads a node's files again when they are saved. An edit is first checked and compiled on another thread, and takes
/// the place of the running pipeline only if that succeeds. For the thread of the event traversal.
class Reloader : public std::enable_shared_from_this<Reloader>
{
public:
    /// The application has changed the passes, so an edit that is on trial no longer applies.
    void restart();
    /// Lets a viewer that draws on demand wake up for a save.
    void introduce(osgGA::EventVisitor& visitor);
    bool needsFrame();

    /// Returns whether it changed the configuration.
    bool poll(NodeConfig& config, SnapshotBuilder& builder, Mailbox& mailbox, osg::Group& node);

private:
    struct Trial
    {
        Pipeline read; ///< From the file; or empty if there is none.
        osg::ref_ptr<osg::Node> model;
        SnapshotBuilder builder;
        std::shared_future<std::shared_ptr<const Compilation>> outcome;
    };

    void begin(const NodeConfig& config, const Mailbox& mailbox);
    Pipeline merged(const Pipeline& current) const;
    bool isDecided() const;

    bool _fresh = true;
    std::optional<Pipeline> _declared; ///< What the file said when the running pipeline was made from it.
    FileWatch _watch;
    std::shared_ptr<Trial> _trial;
    std::vector<osg::observer_ptr<osg::View>> _views;
};

} // namespace osgCuda::detail
