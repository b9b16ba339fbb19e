#include "scene/NodeState.h"

#include "binding/TextureStorage.h"

#include <algorithm>

namespace osgCuda::detail {

std::shared_ptr<NodeState::CullState> NodeState::View::cullStateOf(osgUtil::CullVisitor& visitor)
{
    cullStates.remove_if([](const auto& each) { return !each->visitor.valid(); });
    for (const std::shared_ptr<CullState>& each : cullStates)
        if (each->visitor == &visitor)
            return each;
    cullStates.emplace_back(std::make_shared<CullState>())->visitor = &visitor;
    return cullStates.back();
}

std::shared_ptr<NodeState::View> NodeState::viewOf(osgUtil::CullVisitor& visitor, unsigned frameNumber)
{
    const auto gone = [](const std::shared_ptr<View>& view) {
        return !view->identifier.valid() || !view->camera.valid();
    };
    _views.erase(std::remove_if(_views.begin(), _views.end(), gone), _views.end());

    const osg::Referenced* identifier = visitor.getIdentifier();
    identifier = identifier != nullptr ? identifier : &visitor;
    const osg::Camera* current = visitor.getCurrentCamera();
    const osg::Referenced* token =
        current != nullptr ? dynamic_cast<const ViewToken*>(current->getUserData()) : nullptr;
    const osg::Referenced* camera = token != nullptr ? token : current != nullptr ? current : identifier;

    std::shared_ptr<ViewKey> key = nullptr;
    for (const std::shared_ptr<View>& view : _views) {
        if (view->state == visitor.getState() && runsOnce())
            key = view->key;
        if (view->state != visitor.getState() || view->identifier != identifier || view->camera != camera)
            continue;
        // Met again through another parent. Kernels have run for this view; but children appear once for each parent.
        // The frame's number does not tell, since a toolkit may paint one frame many times.
        const bool again = view->lastFrame == frameNumber && view->cullStateOf(visitor)->isStaged(visitor);
        if (again && rendersChildren())
            continue;
        view->lastFrame = frameNumber;
        return again ? nullptr : view;
    }

    const std::shared_ptr<View>& view = _views.emplace_back(std::make_shared<View>());
    view->key = key ? key : std::make_shared<ViewKey>();
    view->identifier = identifier;
    view->camera = camera;
    view->state = visitor.getState();
    view->lastFrame = frameNumber;
    return view;
}

void NodeState::cull(osgUtil::CullVisitor& visitor, osg::Group& node)
{
    if (!rendersChildren())
        node.osg::Group::traverse(visitor);
    const osg::Viewport* viewport = visitor.getViewport();
    if (viewport == nullptr || viewport->width() < 1 || viewport->height() < 1 ||
        (takesView() && !ViewStage::finishesPicture(visitor)))
        return;

    Snapshot snapshot;
    snapshot.feedback = feedback;
    snapshot.cull = CullId(visitor);
    snapshot.camera = visitor.getRenderStage() != nullptr ? visitor.getRenderStage()->getCamera() : nullptr;
    snapshot.oncePerFrame = runsOnce() && visitor.getFrameStamp() != nullptr;

    snapshot.time = visitor.getFrameStamp() != nullptr ? visitor.getFrameStamp()->getSimulationTime() : 0;
    snapshot.viewportWidth = static_cast<int>(viewport->width());
    snapshot.viewportHeight = static_cast<int>(viewport->height());

    std::unique_lock lock(_mutex);
    const std::shared_ptr<View> view = viewOf(visitor, snapshot.cull.frameNumber);
    if (!view)
        return;
    builder.refresh(config, feedback->status);
    snapshot.setup = builder.setup();
    snapshot.images = builder.images();
    snapshot.values = builder.values();
    snapshot.view = view->key;
    view->key->released = false;
    const std::shared_ptr<CullState> own = view->cullStateOf(visitor);
    if (config.displays)
        prepareDisplay(*view, *own);
    snapshot.viewImages = view->target;
    for (const auto& camera : config.cameras)
        camera.second->install();
    prepareOutputs();
    const bool hooked = drawHook && !config.displays;
    if (hooked && !drawHook->install(visitor))
        return;
    lock.unlock();

    feedback->draws.expect(snapshot.view.get(), snapshot.cull.frameNumber);
    const NodeConfig::Placement placement = rendersChildren()       ? NodeConfig::Placement{}
                                            : hooked || takesView() ? NodeConfig::Placement{osg::Camera::POST_RENDER}
                                                                    : config.placement;
    if (takesView())
        own->wholeView->cull(visitor, std::move(snapshot), config.pipeline.scene);
    else if (config.displays)
        cullScene(visitor, node, *own, std::move(snapshot));
    else if (hooked)
        drawHook->submit(std::move(snapshot), visitor.getState());
    else
        own->kernels.cull(visitor, std::move(snapshot), placement);
    if (std::any_of(config.images.begin(), config.images.end(), [](const auto& s) { return s.second.hasHostPixels(); }))
        own->kernels.holdFrame(visitor, placement);
}

void NodeState::prepareDisplay(View& view, CullState& own) const
{
    if (!view.target)
        view.target = std::make_shared<SceneTarget>();
    if (takesView() && !own.wholeView)
        own.wholeView = new ViewStage(view.target);
    if (!takesView() && !own.scene) {
        own.display = new Display(view.target);
        own.scene.emplace(view.target, own.display, view.token);
    }
}

void NodeState::cullScene(osgUtil::CullVisitor& visitor, osg::Group& node, CullState& own, Snapshot snapshot) const
{

    // Blended, the background must let through what is behind it.
    osg::Vec4 background = visitor.getCurrentRenderStage()->getClearColor();
    background.a() = config.blends ? 0 : background.a();
    const InheritedRenderState around(visitor);
    own.scene->cull(visitor, node, around, config.pipeline.scene, background);
    const bool ownTexture = snapshot.setup->program.display.has_value();
    own.kernels.cull(visitor, std::move(snapshot), {},
                     [display = own.display, ownTexture](osg::State& state, std::optional<Format> format) {
                         display->show(state, ownTexture ? format : std::nullopt);
                     });
    own.display->cull(visitor, around, config.blends);
}

void NodeState::installHooks(const osg::NodeVisitor& visitor)
{
    for (const auto& camera : config.cameras)
        camera.second->install();
    if (drawHook && !config.displays)
        drawHook->install(visitor);
}

void NodeState::prepareOutputs() const
{
    for (const Pass& pass : config.pipeline.passes)
        for (const std::string& name : pass.spec().outputs)
            if (const auto output = config.images.find(name);
                output != config.images.end() && output->second.texture.valid()) {
                const std::lock_guard lock(output->second.inferred->mutex);
                reserveMipmaps(*output->second.texture, output->second.inferred->levels);
            }
}

bool NodeState::isIdle() const
{
    const Setup* setup = builder.setup().get();
    return setup != nullptr && setup->program.results.empty() && feedback->results.empty() &&
           feedback->status.hasSettled(*setup, builder.images().get());
}

void NodeState::release(const osg::State* state)
{
    const std::lock_guard lock(_mutex);
    for (const std::shared_ptr<View>& view : _views) {
        if (state != nullptr && view->state != state)
            continue;
        view->key->released = true;
        view->cullStates.clear();
        view->target = nullptr;
    }
}

void NodeState::forgetViews()
{
    const std::lock_guard lock(_mutex);
    _views.clear();
}

} // namespace osgCuda::detail
