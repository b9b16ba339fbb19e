#pragma once

#include <osg/Geometry>
#include <osg/Program>

namespace osgCuda::detail {

/// One that covers the viewport, and is drawn under a gl::PlainDraw. A core profile needs its vertex array object on.
osg::ref_ptr<osg::Geometry> makeTriangle();
/// The fragment shader gets `in vec2 place`, from 0 to 1.
osg::ref_ptr<osg::Program> makeTriangleProgram(const std::string& fragmentShader);

} // namespace osgCuda::detail
