// From the keys of a pose and a lens to OSG's matrices.
#pragma once

#include "scene/Survey.h"

#include <osgCuda/Pipeline.h>

#include <osg/Camera>

namespace osgCuda::detail {

struct Pose
{
    osg::Vec3d eye;
    osg::Vec3d centre;
    osg::Vec3d up;

    osg::Matrixd view() const { return osg::Matrixd::lookAt(eye, centre, up); }
};

/// Whether it says where it is.
bool hasPose(const Pipeline::Viewpoint& viewpoint);
bool hasLens(const Pipeline::Viewpoint& viewpoint);
/// Whether it rides a named node, and so needs a survey.
bool followsNode(const Pipeline::Viewpoint& viewpoint);
/// The matrix of that node. Throws Error.
const osg::Matrixd& followedIn(const Survey& survey, const Pipeline::Viewpoint& viewpoint, const Origin& origin);

// The rest is for one from withNumbers().

/// `carrier` is what it follows: a node's matrix, or the inverse of the viewer's. `bound` is that of what it sees.
Pose poseOf(const Pipeline::Viewpoint& viewpoint, double time, const osg::Matrixd& carrier,
            const osg::BoundingSphere& bound);

/// The same for a cube, which has the axes of what it rides, or of the world, unless it looks at something.
Pose poseOfCube(Pipeline::Viewpoint viewpoint, double time, const osg::Matrixd& carrier);

/// From a cube's axes to the eye space of one face, as GL lays those out.
osg::Matrixd turnToFace(unsigned face);

/// Sets the camera's projection for that size, and how its near and far are found. `usual` is the projection whose
/// height it has without a lens of its own.
void applyLens(osg::Camera& camera, const Pipeline::Viewpoint& viewpoint, double width, double height,
               const osg::Matrixd& usual);

} // namespace osgCuda::detail
