#pragma once

#include "live/Reloader.h"
#include "runtime/Mailbox.h"
#include "scene/CameraHooks.h"
#include "scene/Display.h"
#include "scene/KernelCamera.h"
#include "scene/SceneCamera.h"

#include <osgCuda/KernelNode.h>

#include <list>

namespace osgCuda::detail {

/// The inside of a KernelNode or PostProcessNode: its configuration, and what each view needs to cull it.
///
/// The update thread changes the configuration while no cull runs. Several culls may run at once, and a context may
/// close on any thread; the mutex is for those.
class NodeState
{
public:
    explicit NodeState(NodeConfig described) : config(std::move(described)) {}

    NodeConfig config;
    SnapshotBuilder builder;
    std::unique_ptr<DrawHook> drawHook;
    std::shared_ptr<Reloader> reloader;
    bool updating = false; ///< The node is counted among those that want the update traversal.
    const std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();

    /// Culls the node's children too.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& node);

    void deliverResults(bool wait) const;

    /// Releases the views of one context, or for null of all. Their draw threads free the rest.
    void release(const osg::State* state);
    /// Every view starts anew.
    void forgetViews();

private:
    /// What one cull visitor has handed to its draw.
    struct Slot
    {
        osg::observer_ptr<osgUtil::CullVisitor> visitor;
        KernelCamera kernels;
        std::optional<SceneCamera> scene;
        osg::ref_ptr<Display> display;
    };

    /// One eye of one camera. A threaded viewer culls it with two visitors in turn, which share an identifier.
    struct View
    {
        osg::observer_ptr<const osg::Referenced> identifier;
        osg::observer_ptr<const osg::Referenced> camera; ///< Or its ViewToken.
        const osg::State* state = nullptr;               ///< Stands for the graphics context.
        unsigned lastFrame = 0;
        std::shared_ptr<ViewKey> key;
        osg::ref_ptr<ViewToken> token = new ViewToken;
        BoundImage display;

        std::shared_ptr<const SceneTarget> target;
        std::list<Slot> slots;

        Slot& slotOf(osgUtil::CullVisitor& visitor);
    };

    bool runsOnce() const { return config.placement.oncePerFrame && !config.displays; }
    std::shared_ptr<View> viewOf(osgUtil::CullVisitor& visitor, unsigned frameNumber);
    void cullScene(osgUtil::CullVisitor& visitor, osg::Group& node, View& view, Slot& slot, Snapshot snapshot) const;

    std::mutex _mutex;
    std::vector<std::shared_ptr<View>> _views;
};

} // namespace osgCuda::detail
