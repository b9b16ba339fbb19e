#include "scene/Home.h"

#include "program/Cameras.h"
#include "scene/MasterCamera.h"
#include "scene/Viewpoint.h"

namespace osgCuda::detail {

bool Home::isSet(const Pipeline::Viewpoint& viewpoint)
{
    return hasPose(viewpoint) || hasLens(viewpoint);
}

void Home::update(osg::NodeVisitor& visitor, osg::Group& node, const Program& program, const Values& values)
{
    osg::Camera* camera = masterCameraOf(visitor);
    if (camera == nullptr)
        return;
    const Pipeline::Viewpoint viewpoint =
        withNumbers(program.viewpoint, program.sceneOrigin, program, values.parameters);
    const osg::Matrixd carrier =
        followsNode(viewpoint) ? followedIn(Survey(node), viewpoint, program.sceneOrigin) : osg::Matrixd();
    auto& view = dynamic_cast<osgViewer::View&>(*camera->getView());
    osgGA::CameraManipulator* manipulator = view.getCameraManipulator();
    std::vector<Value> settings;
    settings.reserve(viewpointKeys.size());
    for (const ViewpointKey& key : viewpointKeys)
        settings.push_back(viewpoint.*key.member ? std::get<Value>(*(viewpoint.*key.member))
                                                 : Value::devicePointer(nullptr));
    const std::string rides = viewpoint.path ? viewpoint.path->getName() : viewpoint.follow;
    if (manipulator != nullptr && _manipulator == manipulator && settings == _settings && rides == _carrier)
        return;
    _manipulator = manipulator;
    _settings = settings;
    _carrier = rides;

    if (hasLens(viewpoint)) {
        const osg::Matrixd usual = camera->getProjectionMatrix();
        const osg::Viewport* viewport = camera->getViewport(); // None where slave cameras do the drawing.
        applyLens(*camera, viewpoint, viewport != nullptr ? viewport->width() : 720 * usual(1, 1) / usual(0, 0),
                  viewport != nullptr ? viewport->height() : 720, usual);
    }
    if (!hasPose(viewpoint))
        return;
    const double time =
        manipulator == nullptr && visitor.getFrameStamp() != nullptr ? visitor.getFrameStamp()->getSimulationTime() : 0;
    const Pose pose = poseOf(viewpoint, time, carrier, node.getBound());
    const osg::Matrixd toWorld = osg::computeLocalToWorld(visitor.getNodePath());
    if (manipulator == nullptr)
        return camera->setViewMatrix(osg::Matrixd::inverse(toWorld) * pose.view());
    manipulator->setHomePosition(pose.eye * toWorld, pose.centre * toWorld,
                                 osg::Matrixd::transform3x3(pose.up, toWorld));
    view.home(); // osgviewer's manipulator does not pass on its own home(time).
}

} // namespace osgCuda::detail
