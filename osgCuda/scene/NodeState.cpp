#include "scene/NodeState.h"

#include "scene/Geometries.h"

#include "base/Errors.h"
#include "binding/TextureStorage.h"
#include "program/Bindings.h"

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

std::pair<std::shared_ptr<NodeState::View>, bool> NodeState::viewOf(osgUtil::CullVisitor& visitor, unsigned frameNumber)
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
        return {view, again};
    }

    const std::shared_ptr<View>& view = _views.emplace_back(std::make_shared<View>());
    view->key = key ? key : std::make_shared<ViewKey>();
    view->identifier = identifier;
    view->camera = camera;
    view->state = visitor.getState();
    view->lastFrame = frameNumber;
    return {view, false};
}

void NodeState::cull(osgUtil::CullVisitor& visitor, osg::Group& node)
{
    // A camera that looks for surfaces sees through the pipelines within its model.
    const bool isPassive = dynamic_cast<SurfaceCuller*>(&visitor) != nullptr;
    if (!rendersChildren() || isPassive)
        node.osg::Group::traverse(visitor);
    const osg::Viewport* viewport = visitor.getViewport();
    if (isPassive || viewport == nullptr || viewport->width() < 1 || viewport->height() < 1 ||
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
    const auto [view, again] = viewOf(visitor, snapshot.cull.frameNumber);
    const std::shared_ptr<CullState> own = view->cullStateOf(visitor);
    if (again)
        return own->drawings.cull(visitor);
    builder.refresh(config, feedback->status);
    snapshot.setup = builder.setup();
    snapshot.images = builder.images();
    snapshot.values = builder.values();
    snapshot.view = view->key;
    view->key->released = false;
    if (config.displays)
        prepareDisplay(*view, *own);
    const std::shared_ptr<SceneTarget> target = view->target;
    snapshot.viewImages = target;
    snapshot.error = _homeError ? _homeError : _geometryError;
    if (!view->sensors && !snapshot.setup->program.cameras.empty())
        view->sensors = std::make_shared<SensorView>();
    const std::shared_ptr<SensorView> sensors = view->sensors;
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
    own->drawings.follow(snapshot);
    const int order = hooked                                        ? std::numeric_limits<int>::min()
                      : placement.order == osg::Camera::POST_RENDER ? std::numeric_limits<int>::max()
                                                                    : placement.number;
    if ((sensors || snapshot.setup->program.isSplit) && !snapshot.error)
        snapshot.error = errorOf([&] { cullSources(visitor, node, *own, order, sensors.get(), target, snapshot); });
    if (!rendersChildren())
        own->drawings.cull(visitor);
    if (takesView())
        own->wholeView->cull(visitor, std::move(snapshot), config.pipeline.scene);
    else if (config.displays)
        cullScene(visitor, own->drawings.beside(node), *own, std::move(snapshot));
    else if (hooked)
        drawHook->submit(std::move(snapshot), visitor.getState());
    else
        own->kernels.cull(visitor, std::move(snapshot), placement);
    if (!config.arrays.empty() ||
        std::any_of(config.images.begin(), config.images.end(), [](const auto& s) { return s.second.hasHostPixels(); }))
        own->kernels.holdFrame(visitor, placement);
}

void NodeState::cullSources(osgUtil::CullVisitor& visitor, osg::Group& node, CullState& own, int order,
                            SensorView* sensors, const std::shared_ptr<SceneTarget>& target, Snapshot& snapshot)
{
    const Pipeline::Scene& scene = config.pipeline.scene;
    std::optional<SensorRig::Shot> shot;
    if (sensors != nullptr) {
        shot = own.sensors.prepare(node, order, scene.clear.value_or(visitor.getCurrentRenderStage()->getClearColor()),
                                   *sensors, _ids, snapshot);
        own.sensors.cull(visitor, node, true, *shot, *sensors, snapshot);
    }
    const bool isSplit = snapshot.setup->program.isSplit;
    if (isSplit) {
        Snapshot early = snapshot;
        early.isEarly = true;
        (own.earlyKernels ? *own.earlyKernels : own.earlyKernels.emplace())
            .cull(visitor, std::move(early), {}, {},
                  [target, width = snapshot.viewportWidth, height = snapshot.viewportHeight,
                   format = chosenFormat(scene)] { target->expect(width, height, format); });
    }
    if (shot)
        own.sensors.cull(visitor, isSplit ? own.drawings.beside(node) : node, false, *shot, *sensors, snapshot);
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

void NodeState::updateHome(osg::NodeVisitor& visitor, osg::Group& node)
{
    _homeError.reset();
    if (!config.displays || !Home::isSet(config.pipeline.scene.viewpoint))
        return;
    const std::lock_guard lock(_mutex);
    builder.refresh(config, feedback->status);
    if (!builder.setup()->error)
        _homeError = errorOf([&] { _home.update(visitor, node, builder.setup()->program, *builder.values()); });
}

void NodeState::prepareArrays(osg::Group& node)
{
    for (const auto& array : config.arrays)
        if (osg::BufferData* data = array.second->current())
            isolate(*data);
    if (seeksGeometries)
        _geometryError = errorOf([&] {
            const bool foundArrays = adoptGeometries(config.arrays, node);
            seeksGeometries = !adoptGeometries(config.drawCounts, node) || !foundArrays;
        });
}

void NodeState::adoptAtOnce(osg::Group& node)
{
    seeksGeometries = true;
    prepareArrays(node);
    seeksGeometries = true;
}

void NodeState::prepareOutputs() const
{
    const auto reserve = [&](const std::string& name) {
        if (const auto output = config.images.find(name);
            output != config.images.end() && output->second.texture.valid()) {
            const std::lock_guard lock(output->second.inferred->mutex);
            reserveMipmaps(*output->second.texture, output->second.inferred->levels);
        }
    };
    for (const Pass& pass : config.pipeline.passes) {
        std::for_each(pass.spec().outputs.begin(), pass.spec().outputs.end(), reserve);
        for (const auto& [first, second] : pass.spec().swaps) {
            reserve(first);
            reserve(second);
        }
        for (const auto& [inner, setting] : pass.spec().bindings)
            if (const auto* name = std::get_if<std::string>(&setting);
                name != nullptr && config.images.count(*name) > 0 && pass.spec().pipeline &&
                writes(*pass.spec().pipeline, inner))
                reserve(*name);
    }
}

bool NodeState::isIdle() const
{
    const Setup* setup = builder.setup().get();
    return setup != nullptr && !seeksGeometries && !setup->program.hasResults() && feedback->results.empty() &&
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
        view->sensors = nullptr;
    }
}

void NodeState::forgetViews()
{
    const std::lock_guard lock(_mutex);
    _views.clear();
}

} // namespace osgCuda::detail
