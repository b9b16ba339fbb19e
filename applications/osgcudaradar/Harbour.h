#pragma once

#include <osg/Node>

/// A bay 4 km across, in metres, with a port to the north and the open sea to the south-east. Its ships follow the
/// simulation's time.
osg::ref_ptr<osg::Node> makeHarbour();

/// On top of the tower in the middle of the bay.
inline osg::Vec3d harbourAntenna()
{
    return {0, 0, 42};
}
