#pragma once

#include "program/CameraOutput.h"

#include <osg/Program>

namespace osgCuda::detail {

/// The texture units that the programs read. For the normal, that of the labels has the normals in eye space.
enum SurfaceUnit { DepthUnit, LabelUnit, TableUnit, ModelDepthUnit = 7 };
/// The texels in a row of the table of labels. A label has four: three columns of a matrix, and its id.
constexpr int labelTableWidth = 1024;

/// For a triangle: writes the uniform `bit`.
osg::ref_ptr<osg::Program> makeBitProgram();
/// In place of the model's: writes normals in eye space, for the fragments that lie on the surfaces that were found.
osg::ref_ptr<osg::Program> makeNormalProgram();
/// For a triangle: makes one of the outputs from Distance on.
osg::ref_ptr<osg::Program> makeOutputProgram(CameraOutput output);

} // namespace osgCuda::detail
