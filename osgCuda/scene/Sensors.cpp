#include "scene/Sensors.h"

#include "binding/Inherited.h"
#include "program/Cameras.h"
#include "scene/Viewpoint.h"

#include <osg/ClipControl>
#include <osg/Depth>

namespace osgCuda::detail {
namespace {

SensorTarget::Spec specOf(const Program::Camera& camera, const Snapshot& snapshot)
{
    const bool sized = camera.spec.width > 0;
    SensorTarget::Spec spec{camera.name,
                            {sized ? camera.spec.width : snapshot.viewportWidth,
                             sized ? camera.spec.height : snapshot.viewportHeight, camera.format},
                            {},
                            {}};
    for (const auto& [output, id] : camera.outputs)
        if (const Resource& image = snapshot.setup->program[id]; image.isImported()) {
            spec.images[output] = image.name;
            if (image.used)
                spec.used.insert(output);
        }
    return spec;
}

void fitTargets(SensorView& view, const Snapshot& snapshot)
{
    std::map<std::string, std::shared_ptr<const SensorTarget>> targets;
    for (const Program::Camera& camera : snapshot.setup->program.cameras) {
        if (!camera.isWanted)
            continue;
        SensorTarget::Spec spec = specOf(camera, snapshot);
        const auto known = view.targets.find(camera.name);
        const bool fits = known != view.targets.end() && known->second->spec == spec;
        if (known == view.targets.end() || known->second->spec.shape != spec.shape)
            view.histories.erase(camera.name);
        targets[camera.name] = fits ? known->second : std::make_shared<SensorTarget>(std::move(spec));
    }
    if (std::exchange(view.targets, targets) == targets)
        return;
    const auto images = std::make_shared<BoundImages>();
    for (const auto& target : targets)
        target.second->addTo(*images);
    view.images = images;
}

/// A headlight would stay with the viewer, and so make a camera's picture depend on where the user looks.
void takeHeadlight(osgUtil::RenderStage& own, osgUtil::RenderStage& view)
{
    std::map<osg::StateAttribute::TypeMemberPair, const osgUtil::PositionalStateContainer::AttrMatrixPair*> last;
    for (const auto& positioned : view.getPositionalStateContainer()->getAttrMatrixList())
        last[positioned.first->getTypeMemberPair()] = &positioned;
    for (const auto& [kind, positioned] : last)
        if (!positioned->second)
            own.addPositionedAttribute(nullptr, positioned->first);
}

/// The state above the node, but for a view's reversed depth. Null if that needs no change.
osg::ref_ptr<osg::StateSet> plainDepthFor(osgUtil::CullVisitor& visitor)
{
    const bool clips = inheritedAttribute<osg::ClipControl>(visitor.getCurrentStateGraph(),
                                                            osg::StateAttribute::CLIPCONTROL) != nullptr;
    if (!clips && visitor.getCurrentRenderStage()->getClearDepth() != 0)
        return nullptr;
    osg::ref_ptr<osg::StateSet> state = new osg::StateSet;
    state->setAttribute(new osg::Depth, osg::StateAttribute::PROTECTED);
    if (clips)
        state->setAttribute(new osg::ClipControl, osg::StateAttribute::PROTECTED);
    return state;
}

} // namespace

Sensors::Rig::Rig(std::shared_ptr<const SensorTarget> textures) : target(std::move(textures))
{
    if (target->usesAny(CameraOutput::Distance, CameraOutput::Motion))
        surfaces.emplace(target);
    if (surfaces && !target->usesAny(CameraOutput::Color, CameraOutput::Stencil))
        return;
    colours = new SensorCamera(target->spec.shape);
    colours->getOrCreateStateSet()->setMode(GL_DEPTH_TEST, osg::StateAttribute::ON);
    colours->attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, target->textures.at(CameraOutput::Depth));
    const bool several = target->usesAny(CameraOutput::Color1, CameraOutput::Color3);
    colours->setClearMask(colours->getClearMask() | (several ? 0 : GL_COLOR_BUFFER_BIT));
    // OSG numbers the draw buffers without gaps.
    for (int i = 0; i == 0 || (i < 4 && target->usesAny(CameraOutput{i}, CameraOutput::Color3)); ++i) {
        osg::Texture* texture = target->textures.at(CameraOutput{i});
        colours->attach(static_cast<osg::Camera::BufferComponent>(osg::Camera::COLOR_BUFFER0 + i), texture);
        if (!several)
            break;
        SensorCamera& background = *backgrounds.emplace_back(new SensorCamera(target->spec.shape));
        background.attach(osg::Camera::COLOR_BUFFER0, texture);
        background.setImplicitBufferAttachmentMask(0, 0);
        background.setClearMask(GL_COLOR_BUFFER_BIT);
    }
}

void Sensors::cull(osgUtil::CullVisitor& visitor, osg::Group& group, int order, const osg::Vec4& background,
                   SensorView& view, IdTable& table, Snapshot& snapshot)
{
    const Program& program = snapshot.setup->program;
    fitTargets(view, snapshot);
    snapshot.cameraImages = view.images;
    for (auto it = _rigs.begin(); it != _rigs.end();)
        it = view.targets.count(it->first) > 0 && view.targets.at(it->first) == it->second.target ? std::next(it)
                                                                                                  : _rigs.erase(it);

    const bool surveys =
        std::any_of(program.cameras.begin(), program.cameras.end(), [&](const Program::Camera& camera) {
            // A camera's result has the table of names, also where its ids are not read.
            return camera.isWanted && (followsNode(camera.spec.viewpoint) ||
                                       view.targets.at(camera.name)->usesAny(CameraOutput::Id, CameraOutput::Motion) ||
                                       (camera.outputs.count(CameraOutput::Id) > 0 && !program.cameraResults.empty()));
        });
    const std::shared_ptr<const Survey> survey = surveys ? std::make_shared<Survey>(group) : std::make_shared<Survey>();
    const std::shared_ptr<const IdTable::Ids> ids = table.idsFor(*survey);
    snapshot.ids = {ids, &ids->names};

    for (const Program::Camera& camera : program.cameras) {
        if (!camera.isWanted)
            continue;
        const Pipeline::Viewpoint viewpoint =
            withNumbers(camera.spec.viewpoint, camera.spec.origin, program, snapshot.values->parameters);
        const osg::Matrixd carrier = followsNode(viewpoint) ? followedIn(*survey, viewpoint, camera.spec.origin)
                                                            : osg::Matrixd::inverse(*visitor.getModelViewMatrix());
        Sighting now{hasPose(viewpoint) ? poseOf(viewpoint, snapshot.time, carrier, group.getBound()).view()
                                        : osg::Matrixd(*visitor.getModelViewMatrix()),
                     {},
                     survey};
        SensorView::History& history = view.histories[camera.name];
        if (std::exchange(history.frameNumber, snapshot.cull.frameNumber) != snapshot.cull.frameNumber)
            history.before = history.now;

        Rig& rig = _rigs.try_emplace(camera.name, view.targets.at(camera.name)).first->second;
        SensorCamera& first = rig.colours ? *rig.colours : rig.surfaces->first();
        applyLens(first, viewpoint, rig.target->spec.shape.width, rig.target->spec.shape.height,
                  *visitor.getProjectionMatrix());
        first.aim(now.view, first.getProjectionMatrix());
        const osg::ref_ptr<osg::StateSet> plainDepth = plainDepthFor(visitor);
        if (plainDepth)
            visitor.pushStateSet(plainDepth);
        now.projection =
            rig.cull(visitor, group, order, background, ids.get(), survey, history.before ? &*history.before : nullptr);
        if (plainDepth)
            visitor.popStateSet();
        history.now = now;
    }
}

osg::Matrixd Sensors::Rig::cull(osgUtil::CullVisitor& visitor, osg::Group& group, int order,
                                const osg::Vec4& background, const IdTable::Ids* ids,
                                const std::shared_ptr<const Survey>& survey, const Sighting* before)
{
    if (!colours)
        return surfaces->cull(
            visitor, group, order, [&](osgUtil::CullVisitor& culler) { target->log->add(culler, CullId(visitor)); },
            ids, survey, before);
    (backgrounds.empty() ? colours : backgrounds.front())->setClearColor(background);
    for (const osg::ref_ptr<SensorCamera>& each : backgrounds)
        each->cull(visitor, order, [] {});
    osgUtil::RenderStage& outer = *visitor.getCurrentRenderStage();
    const osg::Matrixd projection = colours->cull(visitor, order, [&] {
        target->log->add(visitor);
        takeHeadlight(*visitor.getCurrentRenderStage(), outer);
        group.osg::Group::traverse(visitor);
    });
    if (!surfaces)
        return projection;
    surfaces->first().aim(colours->getViewMatrix(), projection);
    return surfaces->cull(
        visitor, group, order, [](osgUtil::CullVisitor&) {}, ids, survey, before);
}

} // namespace osgCuda::detail
