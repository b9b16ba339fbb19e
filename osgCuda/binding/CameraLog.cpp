#include "binding/CameraLog.h"

#include <algorithm>

namespace osgCuda::detail {

unsigned frameNumberOf(const osg::FrameStamp* stamp)
{
    return stamp != nullptr ? stamp->getFrameNumber() : 0;
}

void CameraLog::add(osgUtil::CullVisitor& visitor)
{
    const unsigned frameNumber = frameNumberOf(visitor.getFrameStamp());
    const std::lock_guard lock(_mutex);
    // Drawing lags culling by a frame at most. A number from the future belongs to an earlier viewer.
    const auto outdated = [&](const Record& record) {
        return record.frameNumber + 2 < frameNumber || record.frameNumber > frameNumber || record.culler == &visitor;
    };
    _records.erase(std::remove_if(_records.begin(), _records.end(), outdated), _records.end());
    _records.push_back({frameNumber, &visitor, visitor.getProjectionMatrix(), *visitor.getModelViewMatrix(),
                        visitor.getCurrentRenderStage()});
}

std::optional<CameraLog::Record> CameraLog::find(unsigned frameNumber, const void* culler) const
{
    const std::lock_guard lock(_mutex);
    std::optional<Record> best;
    for (const Record& record : _records) {
        if (record.frameNumber == frameNumber && record.culler == culler)
            return record;
        if (record.frameNumber <= frameNumber)
            best = record;
    }
    return best;
}

} // namespace osgCuda::detail
