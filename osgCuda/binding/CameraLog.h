#pragma once

#include <osgUtil/CullVisitor>

#include <deque>
#include <mutex>
#include <optional>

namespace osgCuda::detail {

/// One cull traversal. The pointers are only compared.
struct CullId
{
    CullId() = default;
    explicit CullId(const osgUtil::CullVisitor& visitor);

    unsigned frameNumber = 0;
    const void* culler = nullptr;
    const osg::State* state = nullptr; ///< Stands for the graphics context.
};

/// How a camera was culled in the last frames. Cull threads write it while draw threads read earlier frames.
class CameraLog
{
public:
    struct Record
    {
        CullId cull;
        /// OSG clamps near and far in this object after the camera's subgraph is culled, so read it only at draw.
        osg::ref_ptr<const osg::RefMatrix> projection;
        osg::Matrixd view;
        osg::observer_ptr<osgUtil::RenderStage> stage;
        std::optional<bool> zeroToOne; ///< Of the osg::ClipControl that is in force, if there is one.

        /// For the draw thread of its context, in its frame.
        bool wasDrawn() const;
    };

    /// Call while the camera is the visitor's current one.
    void add(osgUtil::CullVisitor& visitor) { add(visitor, CullId(visitor), *visitor.getModelViewMatrix()); }
    /// For a visitor that works on behalf of another, or culls one face of a cube.
    void add(osgUtil::CullVisitor& visitor, const CullId& cull, const osg::Matrixd& view);

    /// The record of that traversal. For a camera in another view, the last that the same context has drawn, since that
    /// is what its textures hold; failing that, any up to that frame. For the draw thread.
    std::optional<Record> find(const CullId& cull) const;

private:
    mutable std::mutex _mutex;
    std::deque<Record> _records;
};

/// Without a frame stamp, 0.
unsigned frameNumberOf(const osg::FrameStamp* stamp);

} // namespace osgCuda::detail
