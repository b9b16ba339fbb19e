#include "binding/CameraLog.h"

#include "binding/Inherited.h"

#include <osg/ClipControl>

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// RenderStage has no getter for this.
struct StageAccess : osgUtil::RenderStage
{
    static bool wasDrawn(const osgUtil::RenderStage& stage) { return stage.*(&StageAccess::_stageDrawnThisFrame); }
};

} // namespace

unsigned frameNumberOf(const osg::FrameStamp* stamp)
{
    return stamp != nullptr ? stamp->getFrameNumber() : 0;
}

CullId::CullId(const osgUtil::CullVisitor& visitor)
    : frameNumber(frameNumberOf(visitor.getFrameStamp())), culler(&visitor), state(visitor.getState())
{
}

bool CameraLog::Record::wasDrawn() const
{
    osg::ref_ptr<osgUtil::RenderStage> alive;
    return stage.lock(alive) && StageAccess::wasDrawn(*alive);
}

void CameraLog::add(osgUtil::CullVisitor& visitor, const CullId& cull, const osg::Matrixd& view)
{
    const std::lock_guard lock(_mutex);
    // Drawing lags culling by a frame at most. A number from the future belongs to an earlier viewer.
    const auto outdated = [&](const Record& record) {
        return record.cull.frameNumber + 2 < cull.frameNumber || record.cull.frameNumber > cull.frameNumber ||
               record.cull.culler == cull.culler;
    };
    _records.erase(std::remove_if(_records.begin(), _records.end(), outdated), _records.end());
    const auto* clip =
        inheritedAttribute<osg::ClipControl>(visitor.getCurrentStateGraph(), osg::StateAttribute::CLIPCONTROL);
    _records.push_back(
        {cull, visitor.getProjectionMatrix(), view, visitor.getCurrentRenderStage(),
         clip != nullptr ? std::optional(clip->getDepthMode() == osg::ClipControl::ZERO_TO_ONE) : std::nullopt});
}

std::optional<CameraLog::Record> CameraLog::find(const CullId& cull) const
{
    const auto rank = [&](const Record& record) {
        const bool sameFrame = record.cull.frameNumber == cull.frameNumber;
        const bool sameContext = record.cull.state == cull.state;
        const bool own = sameFrame && record.cull.culler == cull.culler;
        return std::tuple(own, sameContext, own || !sameContext || !sameFrame || record.wasDrawn());
    };
    const std::lock_guard lock(_mutex);
    const Record* best = nullptr;
    for (const Record& record : _records)
        if (record.cull.frameNumber <= cull.frameNumber && (best == nullptr || rank(record) >= rank(*best)))
            best = &record;
    return best != nullptr ? std::optional(*best) : std::nullopt;
}

} // namespace osgCuda::detail
