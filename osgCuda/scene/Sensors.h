#pragma once

#include "runtime/Snapshot.h"
#include "scene/SurfacePasses.h"

namespace osgCuda::detail {

/// What a pipeline's cameras keep for one view. For its culls, which take turns.
struct SensorView
{
    std::map<std::string, std::shared_ptr<const SensorTarget>> targets;
    std::shared_ptr<const BoundImages> images;

    struct History
    {
        unsigned frameNumber = 0;
        std::optional<Sighting> now;
        std::optional<Sighting> before; ///< A toolkit may paint one frame many times.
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
    struct Rig
    {
        explicit Rig(std::shared_ptr<const SensorTarget> textures);
        /// Once its first camera is aimed. Returns the projection.
        osg::Matrixd cull(osgUtil::CullVisitor& visitor, osg::Group& group, int order, const osg::Vec4& background,
                          const IdTable::Ids* ids, const std::shared_ptr<const Survey>& survey, const Sighting* before);

        std::shared_ptr<const SensorTarget> target;
        osg::ref_ptr<SensorCamera> colours; ///< With depth and stencil; or null.
        std::vector<osg::ref_ptr<SensorCamera>>
            backgrounds; ///< Of several colour targets, since a camera clears all alike.
        std::optional<SurfacePasses> surfaces;
    };

    std::map<std::string, Rig> _rigs;
};

} // namespace osgCuda::detail
