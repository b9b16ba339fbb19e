#pragma once

#include <osgUtil/CullVisitor>

#include <deque>
#include <mutex>
#include <optional>

namespace osgCuda::detail {

/// How a camera was culled in the last frames. Cull threads write it while draw threads read earlier frames.
class CameraLog
{
public:
    struct Record
    {
        unsigned frameNumber = 0;
        const void* culler = nullptr;
        /// OSG clamps near and far in this object after the camera's subgraph is culled, so read it only at draw.
        osg::ref_ptr<const osg::RefMatrix> projection;
        osg::Matrixd view;
        osg::observer_ptr<osgUtil::RenderStage> stage;
    };

    /// Call while the camera is the visitor's current one.
    void add(osgUtil::CullVisitor& visitor);

    /// The record of that frame and cull visitor; else the newest up to that frame, as for a camera in another view.
    std::optional<Record> find(unsigned frameNumber, const void* culler) const;

private:
    mutable std::mutex _mutex;
    std::deque<Record> _records;
};

/// Without a frame stamp, 0.
unsigned frameNumberOf(const osg::FrameStamp* stamp);

} // namespace osgCuda::detail
