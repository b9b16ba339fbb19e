#pragma once

#include "runtime/Snapshot.h"

#include <osg/Group>

namespace osgCuda::detail {

/// Gives a viewer the pose and lens of a pipeline's [scene]. For the update thread.
class Home
{
public:
    /// Whether there is anything to give.
    static bool isSet(const Pipeline::Viewpoint& viewpoint);

    /// After the node's children have moved. A viewer with a manipulator goes home whenever the settings change; one
    /// without follows them in every frame. Throws Error.
    void update(osg::NodeVisitor& visitor, osg::Group& node, const Program& program, const Values& values);

private:
    std::vector<Value> _settings;
    std::string _carrier;
    osg::observer_ptr<const osg::Referenced> _manipulator;
};

} // namespace osgCuda::detail
