#pragma once

#include "runtime/Snapshot.h"
#include "scene/SensorRig.h"

namespace osgCuda::detail {

/// What a pipeline's cameras keep for one view. For its culls, which take turns.
struct SensorView
{
    std::map<std::string, std::shared_ptr<const SensorTarget>> targets;
    std::shared_ptr<const BoundImages> images;

    struct History
    {
        unsigned frameNumber = 0;
        std::vector<Sighting> now;    ///< For each face.
        std::vector<Sighting> before; ///< A toolkit may paint one frame many times.
    };
    std::map<std::string, History> histories;
};

/// Culls a pipeline's cameras. One for each cull visitor.
class Sensors
{
public:
    /// Stages them at that place among the PRE_RENDER cameras, and gives the snapshot their images. Throws Error.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, int order, const osg::Vec4& background,
              SensorView& view, IdTable& table, Snapshot& snapshot);

private:
    /// `state` may be null.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, const Program::Camera& camera,
              const SensorRig::Shot& shot, const osg::StateSet* state, SensorView& view, const Snapshot& snapshot);

    std::map<std::pair<std::string, unsigned>, SensorRig> _rigs; ///< By camera and face.
};

} // namespace osgCuda::detail
