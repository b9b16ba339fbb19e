#pragma once

#include "runtime/Feedback.h"
#include "scene/CameraHooks.h"
#include "scene/Display.h"
#include "scene/Drawings.h"
#include "scene/Home.h"
#include "scene/KernelCamera.h"
#include "scene/SceneCamera.h"
#include "scene/Sensors.h"
#include "scene/SnapshotBuilder.h"
#include "scene/ViewStage.h"

#include <osgCuda/KernelNode.h>
#include <osgGA/EventVisitor>

#include <list>

namespace osgCuda::detail {

/// Edits a node's configuration from the event traversal, as live reloading does.
class Editor
{
public:
    virtual ~Editor() = default;
    /// The application has changed the passes.
    virtual void restart() = 0;
    /// Returns whether it changed the configuration.
    virtual bool poll(KernelNode& node, osgGA::EventVisitor& visitor) = 0;
};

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
    std::shared_ptr<Editor> reloader;
    osg::ref_ptr<const osg::Image> probed; ///< The newest of the image that the inspector shows, until it takes that.
    std::optional<unsigned> deliveryFrame; ///< In which a delivery of results was put off, until it is made.
    bool updating = false;                 ///< The node is counted among those that want the update traversal.
    bool seeksGeometries = !config.arrays.empty() || !config.drawCounts.empty(); ///< For arrays that are bound.
    const std::shared_ptr<Feedback> feedback = std::make_shared<Feedback>();

    /// Culls the node's children too.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& node);

    /// Puts back the hooks that the application has replaced on its cameras, before any of those is culled.
    void installHooks(const osg::NodeVisitor& visitor);
    /// Moves the viewer as the pipeline's [scene] says. Call it after the children's update.
    void updateHome(osg::NodeVisitor& visitor, osg::Group& node);
    /// Keeps bound arrays in their own buffer objects, and finds their geometries while that is due.
    void prepareArrays(osg::Group& node);

    /// The same where that cannot wait for the node's next update, which searches again.
    void adoptAtOnce(osg::Group& node);

    /// Gives bound outputs room for mipmaps, before anything else allocates them.
    void prepareOutputs() const;
    /// Whether more frames would show or deliver nothing new.
    bool isIdle() const;

    /// Releases the views of one context, or for null of all. Their draw threads free the rest.
    void release(const osg::State* state);
    /// Every view starts anew.
    void forgetViews();

private:
    /// What one cull visitor has handed to its draw.
    struct CullState
    {
        osg::observer_ptr<osgUtil::CullVisitor> visitor;
        KernelCamera kernels;
        std::optional<KernelCamera> earlyKernels;
        Drawings drawings;
        std::optional<SceneCamera> scene;
        osg::ref_ptr<Display> display;
        osg::ref_ptr<ViewStage> wholeView;
        Sensors sensors;

        bool isStaged(osgUtil::CullVisitor& by) const
        {
            return kernels.isStaged(by) || (wholeView.valid() && wholeView->isStaged(by));
        }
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
        std::shared_ptr<SceneTarget> target;
        std::shared_ptr<SensorView> sensors;

        std::list<std::shared_ptr<CullState>> cullStates; ///< Shared with a cull that release() overtakes.

        std::shared_ptr<CullState> cullStateOf(osgUtil::CullVisitor& visitor);
    };

    bool runsOnce() const { return config.placement.oncePerFrame && !config.displays; }
    bool takesView() const { return config.displays && config.pipeline.scene.scope == Pipeline::Scene::Scope::View; }
    bool rendersChildren() const { return config.displays && !takesView(); }
    /// With whether the visitor has met it before in this frame.
    std::pair<std::shared_ptr<View>, bool> viewOf(osgUtil::CullVisitor& visitor, unsigned frameNumber);
    /// All that comes before the scene: the pipeline's cameras, and the passes that feed its draws.
    void cullSources(osgUtil::CullVisitor& visitor, osg::Group& node, CullState& own, int order, SensorView* sensors,
                     const std::shared_ptr<SceneTarget>& target, Snapshot& snapshot);
    void prepareDisplay(View& view, CullState& own) const;
    void cullScene(osgUtil::CullVisitor& visitor, osg::Group& node, CullState& own, Snapshot snapshot) const;

    std::mutex _mutex;
    std::vector<std::shared_ptr<View>> _views;
    IdTable _ids;
    Home _home;
    std::optional<Error> _homeError;
    std::optional<Error> _geometryError;
};

} // namespace osgCuda::detail
