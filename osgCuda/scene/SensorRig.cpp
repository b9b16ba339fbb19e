#include "scene/SensorRig.h"

#include "scene/Viewpoint.h"

namespace osgCuda::detail {
namespace {

/// A headlight would stay with the viewer, and so make a camera's picture depend on where the user looks.
void takeHeadlight(osgUtil::RenderStage& own, osgUtil::RenderStage& view, const osg::Matrixd& turn)
{
    std::map<osg::StateAttribute::TypeMemberPair, const osgUtil::PositionalStateContainer::AttrMatrixPair*> last;
    for (const auto& positioned : view.getPositionalStateContainer()->getAttrMatrixList())
        last[positioned.first->getTypeMemberPair()] = &positioned;
    for (const auto& [kind, positioned] : last)
        if (!positioned->second)
            own.addPositionedAttribute(turn.isIdentity() ? nullptr : new osg::RefMatrix(turn), positioned->first);
}

} // namespace

SensorRig::SensorRig(std::shared_ptr<const SensorTarget> target, unsigned face)
    : _target(std::move(target)), _turn(_target->spec.shape.isFlat() ? osg::Matrixd() : turnToFace(face))
{
    if (_target->usesAny(CameraOutput::Distance, CameraOutput::Motion))
        _surfaces.emplace(_target, face);
    if (_surfaces && !_target->usesAny(CameraOutput::Color, CameraOutput::Stencil))
        return;
    _colours = new SensorCamera(_target->spec.shape);
    _colours->getOrCreateStateSet()->setMode(GL_DEPTH_TEST, osg::StateAttribute::ON);
    _colours->attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, _target->textures.at(CameraOutput::Depth));
    const bool several = _target->usesAny(CameraOutput::Color1, CameraOutput::Color3);
    _colours->setClearMask(_colours->getClearMask() | (several ? 0 : GL_COLOR_BUFFER_BIT));
    // OSG numbers the draw buffers without gaps.
    for (int i = 0; i == 0 || (i < 4 && _target->usesAny(CameraOutput{i}, CameraOutput::Color3)); ++i) {
        osg::Texture* texture = _target->textures.at(CameraOutput{i});
        _colours->attach(static_cast<osg::Camera::BufferComponent>(osg::Camera::COLOR_BUFFER0 + i), texture, 0, face);
        if (!several)
            break;
        SensorCamera& background = *_backgrounds.emplace_back(new SensorCamera(_target->spec.shape));
        background.attach(osg::Camera::COLOR_BUFFER0, texture, 0, face);
        background.setImplicitBufferAttachmentMask(0, 0);
        background.setClearMask(GL_COLOR_BUFFER_BIT);
    }
}

Sighting SensorRig::cull(osgUtil::CullVisitor& visitor, osg::Group& group, const Shot& shot,
                         const Pipeline::Viewpoint& lens, const osg::Matrixd& view, const Sighting* before)
{
    Sighting now{view * _turn, {}, shot.survey};
    SensorCamera& first = _colours ? *_colours : _surfaces->first();
    applyLens(first, lens, _target->spec.shape.width, _target->spec.shape.height, *visitor.getProjectionMatrix());
    first.aim(now.view, first.getProjectionMatrix());
    const auto log = [&](osgUtil::CullVisitor& culler) {
        if (&culler == &visitor || !_colours)
            _target->log->add(culler, CullId(visitor), view);
    };
    if (_colours) {
        (_backgrounds.empty() ? _colours : _backgrounds.front())->setClearColor(shot.background);
        for (const osg::ref_ptr<SensorCamera>& each : _backgrounds)
            each->cull(visitor, shot.order, [] {});
        osgUtil::RenderStage& outer = *visitor.getCurrentRenderStage();
        now.projection = _colours->cull(visitor, shot.order, [&] {
            log(visitor);
            takeHeadlight(*visitor.getCurrentRenderStage(), outer, _turn);
            group.osg::Group::traverse(visitor);
        });
    }
    if (_colours.valid() && _surfaces)
        _surfaces->first().aim(now.view, now.projection);
    if (_surfaces)
        now.projection = _surfaces->cull(visitor, group, shot.order, log, shot.ids, shot.survey, before);
    return now;
}

} // namespace osgCuda::detail
