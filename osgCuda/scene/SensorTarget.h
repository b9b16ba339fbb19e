#pragma once

#include "binding/BoundImage.h"
#include "program/Program.h"

namespace osgCuda::detail {

/// The textures of one of a pipeline's cameras, for one view. It does not change, but for `log`.
struct SensorTarget
{
    struct Spec
    {
        std::string camera;
        Shape shape;
        std::map<CameraOutput, std::string> images;
        std::set<CameraOutput> used;

        bool operator==(const Spec& o) const
        {
            return camera == o.camera && shape == o.shape && images == o.images && used == o.used;
        }
    };

    explicit SensorTarget(Spec wanted);

    bool uses(CameraOutput output) const { return spec.used.count(output) > 0; }
    /// Whether it uses any of the outputs from `first` to `last`.
    bool usesAny(CameraOutput first, CameraOutput last) const
    {
        return spec.used.lower_bound(first) != spec.used.upper_bound(last);
    }
    void addTo(BoundImages& images) const;

    const Spec spec;
    /// One for every output. They take storage only once they are used.
    std::map<CameraOutput, osg::ref_ptr<osg::Texture>> textures;
    // What the outputs from Distance on are made of. The faces of a cube take turns in these, and in its depth.
    osg::ref_ptr<osg::Texture> surfaceDepth;
    osg::ref_ptr<osg::Texture> labels;
    osg::ref_ptr<osg::Texture> eyeNormals;
    const std::shared_ptr<CameraLog> log = std::make_shared<CameraLog>();
};

} // namespace osgCuda::detail
