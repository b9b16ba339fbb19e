#include "scene/NodeState.h"

#include <algorithm>

namespace osgCuda::detail {

NodeState::Slot& NodeState::View::slotOf(osgUtil::CullVisitor& visitor)
{
    slots.remove_if([](const Slot& slot) { return !slot.visitor.valid(); });
    const auto found =
        std::find_if(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.visitor == &visitor; });
    Slot& slot = found != slots.end() ? *found : slots.emplace_back();
    slot.visitor = &visitor;
    return slot;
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
        const bool again = view->lastFrame == frameNumber && view->slotOf(visitor).kernels.isStaged(visitor);
        if (again && config.displays)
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
    if (!config.displays)
        node.osg::Group::traverse(visitor);
    const osg::Viewport* viewport = visitor.getViewport();
    if (viewport == nullptr || viewport->width() < 1 || viewport->height() < 1)
        return;

    Snapshot snapshot;
    snapshot.mailbox = mailbox;
    snapshot.culler = &visitor;
    snapshot.camera = visitor.getRenderStage() != nullptr ? visitor.getRenderStage()->getCamera() : nullptr;
    snapshot.oncePerFrame = runsOnce() && visitor.getFrameStamp() != nullptr;
    snapshot.frameNumber = frameNumberOf(visitor.getFrameStamp());
    snapshot.time = visitor.getFrameStamp() != nullptr ? visitor.getFrameStamp()->getSimulationTime() : 0;
    snapshot.viewportWidth = static_cast<int>(viewport->width());
    snapshot.viewportHeight = static_cast<int>(viewport->height());

    std::unique_lock lock(_mutex);
    const std::shared_ptr<View> view = viewOf(visitor, snapshot.frameNumber);
    if (!view)
        return;
    builder.refresh(config);
    snapshot.setup = builder.setup();
    snapshot.values = builder.values();
    snapshot.view = view->key;
    view->key->released = false;
    Slot& slot = view->slotOf(visitor);
    for (const auto& camera : config.cameras)
        camera.second->install();
    const bool hooked = drawHook && !config.displays;
    if (hooked && !drawHook->install(visitor))
        return;
    lock.unlock();

    mailbox->expect(snapshot);
    const NodeConfig::Placement placement = config.displays ? NodeConfig::Placement{}
                                            : hooked        ? NodeConfig::Placement{osg::Camera::POST_RENDER}
                                                            : config.placement;
    if (config.displays)
        cullScene(visitor, node, *view, slot, std::move(snapshot));
    else if (hooked)
        drawHook->submit(std::move(snapshot), visitor.getState());
    else
        slot.kernels.cull(visitor, std::move(snapshot), placement);
    if (std::any_of(config.images.begin(), config.images.end(), [](const auto& s) { return s.second.hasHostPixels(); }))
        slot.kernels.holdFrame(visitor, placement);
}

void NodeState::cullScene(osgUtil::CullVisitor& visitor, osg::Group& node, View& view, Slot& slot,
                          Snapshot snapshot) const
{
    const Pipeline::Scene& scene = config.pipeline.scene;
    if (!view.display.texture)
        view.display.texture = makePlainTexture();
    if (!view.target || !view.target->fits(snapshot.viewportWidth, snapshot.viewportHeight, scene))
        view.target =
            std::make_shared<SceneTarget>(snapshot.viewportWidth, snapshot.viewportHeight, scene, view.display);
    if (!slot.scene || slot.scene->target() != view.target) {
        slot.scene.emplace(view.target, view.token);
        slot.display = new Display(view.target);
    }

    // Blended, the background must let through what is behind it.
    osg::Vec4 background = visitor.getCurrentRenderStage()->getClearColor();
    background.a() = config.blends ? 0 : background.a();
    const InheritedRenderState around(visitor);
    slot.scene->cull(visitor, node, around, scene.clear.value_or(background));

    snapshot.viewImages = view.target->images;
    const bool ownTexture = snapshot.setup->program.display.has_value();
    slot.kernels.cull(visitor, std::move(snapshot), {},
                      [display = slot.display, ownTexture](std::optional<Format> format) {
                          display->show(ownTexture ? format : std::nullopt);
                      });
    slot.display->cull(visitor, around, config.blends);
}

void NodeState::deliverResults(bool wait) const
{
    while (const std::optional<Results> results = mailbox->next(wait))
        if (const auto callback = config.resultCallback) // A copy, since it may replace itself.
            callback(*results);
}

void NodeState::release(const osg::State* state)
{
    const std::lock_guard lock(_mutex);
    for (const std::shared_ptr<View>& view : _views) {
        if (state != nullptr && view->state != state)
            continue;
        view->key->released = true;
        view->slots.clear();
        view->target = nullptr;
        view->display = {};
    }
}

void NodeState::forgetViews()
{
    const std::lock_guard lock(_mutex);
    _views.clear();
}

} // namespace osgCuda::detail
