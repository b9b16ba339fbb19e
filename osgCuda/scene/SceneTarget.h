#pragma once

#include "runtime/Snapshot.h"

#include <osg/Texture2D>

namespace osgCuda::detail {

/// The textures that a PostProcessNode renders its children into, for one view at one size. A draw may still use
/// them while the next frame is culled, so they never change: a resize makes a new SceneTarget.
struct SceneTarget
{
    SceneTarget(int width, int height, const Pipeline::Scene& scene, const BoundImage& display);

    bool fits(int otherWidth, int otherHeight, const Pipeline::Scene& scene) const;

    int width;
    int height;
    int samples;
    std::string formatName;
    Format format;
    osg::ref_ptr<osg::Texture2D> colour;
    osg::ref_ptr<osg::Texture2D> depthStencil;
    std::shared_ptr<CameraLog> log = std::make_shared<CameraLog>();
    std::shared_ptr<const BoundImages> images;
};

/// A texture that is read pixel by pixel, with no size or format yet.
osg::ref_ptr<osg::Texture2D> makePlainTexture();

} // namespace osgCuda::detail
