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
    /// Gives the snapshot their images, and returns what cull() takes. `order` is a place among the PRE_RENDER cameras.
    SensorRig::Shot prepare(osg::Group& group, int order, const osg::Vec4& background, SensorView& view, IdTable& table,
                            Snapshot& snapshot);

    /// Stages those that feed draws, or the others. Throws Error.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, bool feedsDraws, const SensorRig::Shot& shot,
              SensorView& view, const Snapshot& snapshot);

private:
    /// `state` may be null.
    void cull(osgUtil::CullVisitor& visitor, osg::Group& group, const Program::Camera& camera,
              const SensorRig::Shot& shot, const osg::StateSet* state, SensorView& view, const Snapshot& snapshot);

    std::map<std::pair<std::string, unsigned>, SensorRig> _rigs; ///< By camera and face.
};

} // namespace osgCuda::detail
