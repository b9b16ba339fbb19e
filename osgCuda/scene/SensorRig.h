#pragma once

#include "scene/SurfacePasses.h"

namespace osgCuda::detail {

/// The OSG cameras behind one of a pipeline's, or behind one face of it. One for each cull visitor.
class SensorRig
{
public:
    /// What the rigs of a node have in common in one cull.
    struct Shot
    {
        int order; ///< Among the PRE_RENDER cameras.
        osg::Vec4 background;
        const IdTable::Ids* ids;
        std::shared_ptr<const Survey> survey;
    };

    SensorRig(std::shared_ptr<const SensorTarget> target, unsigned face);

    const std::shared_ptr<const SensorTarget>& target() const { return _target; }

    /// Stages the cameras. `lens` is from withNumbers(), `view` is the whole camera's, and `before` is what this
    /// returned a frame ago, or null.
    Sighting cull(osgUtil::CullVisitor& visitor, osg::Group& group, const Shot& shot, const Pipeline::Viewpoint& lens,
                  const osg::Matrixd& view, const Sighting* before);

private:
    std::shared_ptr<const SensorTarget> _target;
    osg::Matrixd _turn;
    osg::ref_ptr<SensorCamera> _colours; ///< With depth and stencil; or null.
    /// Of several colour targets, since a camera clears all alike.
    std::vector<osg::ref_ptr<SensorCamera>> _backgrounds;
    std::optional<SurfacePasses> _surfaces;
};

} // namespace osgCuda::detail
