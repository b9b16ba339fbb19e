#pragma once

#include "scene/Labels.h"
#include "scene/SensorCamera.h"
#include "scene/SensorTarget.h"

#include <osg/Geometry>

#include <array>

namespace osgCuda::detail {

/// Makes a camera's outputs from Distance on. One for each cull visitor.
///
/// The model is drawn with its own shaders, for depth and for a byte of each drawable's label in the stencil: once, and
/// again for each further byte. Normals take one more draw. Triangles over the viewport then work out the outputs.
class SurfacePasses
{
public:
    SurfacePasses(std::shared_ptr<const SensorTarget> target, unsigned face);

    /// The camera that draws first. Aim it before cull().
    SensorCamera& first() { return *_bytes.front().surfaces; }
    /// `seen` is called within first(). Returns the projection. `before` is the camera's last frame, or null.
    osg::Matrixd cull(osgUtil::CullVisitor& view, osg::Group& group, int order,
                      const std::function<void(osgUtil::CullVisitor&)>& seen, const IdTable::Ids* ids,
                      const std::shared_ptr<const Survey>& survey, const Sighting* before);

private:
    struct Byte
    {
        osg::ref_ptr<SensorCamera> surfaces;
        osg::ref_ptr<SensorCamera> bits; ///< Adds the stencil to the labels.
        std::array<osg::ref_ptr<osg::StateSet>, 8> bitStates;
    };

    void addByte();
    osg::ref_ptr<SensorCamera> makeScreen(osg::Texture* output, unsigned face = 0) const;
    const osg::StateSet* stencilFor(unsigned value);
    void drawTriangle(const osg::StateSet& state);
    void cullNormals(osg::Group& group, int order, const Sighting& now);
    void cullOutputs(int order, const Sighting& now);

    std::shared_ptr<const SensorTarget> _target;
    osg::ref_ptr<SurfaceCuller> _culler = new SurfaceCuller;
    osg::ref_ptr<osg::Geometry> _triangle;
    std::vector<Byte> _bytes;
    std::array<osg::ref_ptr<osg::StateSet>, 256> _stencils;
    osg::ref_ptr<SensorCamera> _normals;
    std::array<osg::ref_ptr<osg::StateSet>, 2> _normalStates; ///< For drawables without and with normals.
    std::map<CameraOutput, osg::ref_ptr<SensorCamera>> _outputs;
    osg::ref_ptr<osg::StateSet> _outputState = new osg::StateSet;
    osg::ref_ptr<osg::Image> _table = new osg::Image;
};

} // namespace osgCuda::detail
