#pragma once

#include "model/Format.h"

#include <osgUtil/CullVisitor>

#include <functional>

namespace osgCuda::detail {

/// A private camera that renders into textures, and has a function in place of children. One for each cull visitor.
class SensorCamera final : public osg::Camera
{
public:
    /// It clears depth and stencil, and has no attachment yet.
    explicit SensorCamera(const Shape& shape);

    /// Takes the view and the projection as they are, and shows them to shaders as a viewer would.
    void aim(const osg::Matrixd& view, const osg::Matrixd& projection);
    /// Stages it at that place among the PRE_RENDER cameras. Returns its projection, with near and far as it will draw.
    osg::Matrixd cull(osgUtil::CullVisitor& visitor, int order, const std::function<void()>& content);

    void traverse(osg::NodeVisitor& visitor) override;

private:
    ~SensorCamera() override = default;

    const std::function<void()>* _content = nullptr;          ///< During cull().
    const osg::Matrixd* _projection = &getProjectionMatrix(); ///< The visitor's, which it clamps after the content.
};

} // namespace osgCuda::detail
