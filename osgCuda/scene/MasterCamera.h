#pragma once

#include <osgViewer/View>
#include <osgViewer/ViewerBase>

namespace osgCuda::detail {

/// The camera whose update callbacks a viewer runs after this traversal of its scene, or null.
inline osg::Camera* masterCameraOf(const osg::NodeVisitor& visitor)
{
    if (visitor.getNodePath().empty())
        return nullptr;
    for (osg::Group* parent : visitor.getNodePath().front()->getParents()) {
        osg::Camera* camera = parent->asCamera();
        auto* view = camera != nullptr ? dynamic_cast<osgViewer::View*>(camera->getView()) : nullptr;
        if (view != nullptr && view->getCamera() == camera && view->getViewerBase() != nullptr &&
            view->getViewerBase()->getUpdateVisitor() == &visitor && visitor.validNodeMask(*camera))
            return camera;
    }
    return nullptr;
}

} // namespace osgCuda::detail
