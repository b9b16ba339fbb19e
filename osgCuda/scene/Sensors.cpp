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
                             sized ? camera.spec.height : snapshot.viewportHeight, camera.format,
                             camera.spec.cube ? 6 : 1, camera.spec.cube ? ImageKind::Cube : ImageKind::Flat},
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

SensorRig::Shot Sensors::prepare(osg::Group& group, int order, const osg::Vec4& background, SensorView& view,
                                 IdTable& table, Snapshot& snapshot)
{
    const Program& program = snapshot.setup->program;
    fitTargets(view, snapshot);
    snapshot.cameraImages = view.images;
    for (auto it = _rigs.begin(); it != _rigs.end();)
        it = view.targets.count(it->first.first) > 0 && view.targets.at(it->first.first) == it->second.target()
                 ? std::next(it)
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

    return {order, background, ids.get(), survey};
}

void Sensors::cull(osgUtil::CullVisitor& visitor, osg::Group& group, bool feedsDraws, const SensorRig::Shot& shot,
                   SensorView& view, const Snapshot& snapshot)
{
    for (const Program::Camera& camera : snapshot.setup->program.cameras)
        if (camera.isWanted && camera.feedsDraws == feedsDraws)
            cull(visitor, group, camera, shot, plainDepthFor(visitor), view, snapshot);
}

void Sensors::cull(osgUtil::CullVisitor& visitor, osg::Group& group, const Program::Camera& camera,
                   const SensorRig::Shot& shot, const osg::StateSet* state, SensorView& view, const Snapshot& snapshot)
{
    Pipeline::Viewpoint viewpoint =
        withNumbers(camera.spec.viewpoint, camera.spec.origin, snapshot.setup->program, snapshot.values->parameters);
    const osg::Matrixd carrier = followsNode(viewpoint) ? followedIn(*shot.survey, viewpoint, camera.spec.origin)
                                                        : osg::Matrixd::inverse(*visitor.getModelViewMatrix());
    const osg::Matrixd pose = !hasPose(viewpoint) ? osg::Matrixd(*visitor.getModelViewMatrix())
                              : camera.spec.cube  ? poseOfCube(viewpoint, snapshot.time, carrier).view()
                                                  : poseOf(viewpoint, snapshot.time, carrier, group.getBound()).view();
    if (camera.spec.cube)
        viewpoint.fov = Value(90);
    SensorView::History& history = view.histories[camera.name];
    if (std::exchange(history.frameNumber, snapshot.cull.frameNumber) != snapshot.cull.frameNumber)
        history.before = history.now;
    history.now.clear();

    if (state != nullptr)
        visitor.pushStateSet(state);
    for (unsigned face = 0; face < (camera.spec.cube ? 6U : 1U); ++face) {
        SensorRig& rig = _rigs.try_emplace({camera.name, face}, view.targets.at(camera.name), face).first->second;
        history.now.push_back(rig.cull(visitor, group, shot, viewpoint, pose,
                                       history.before.empty() ? nullptr : &history.before.at(face)));
    }
    if (state != nullptr)
        visitor.popStateSet();
}

} // namespace osgCuda::detail
