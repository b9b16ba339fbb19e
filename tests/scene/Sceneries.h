// Scenes as applications build them, each around a group that a PostProcessNode can take the place of.
#pragma once

#include "support/Rig.h"

#include <map>

/// Builds a scene around the group that it is given, and returns the root.
using Scenery = std::function<osg::ref_ptr<osg::Node>(osg::Group&)>;

/// Those that either scope leaves as they are.
std::map<std::string, Scenery> sceneries();
/// Those that take Scope::View.
std::map<std::string, Scenery> wholeViewSceneries();

template <class Parent>
osg::ref_ptr<Parent> holding(Parent* parent, std::initializer_list<osg::ref_ptr<osg::Node>> children)
{
    for (const osg::ref_ptr<osg::Node>& child : children)
        parent->addChild(child);
    return parent;
}

/// Turned, so that its edges cross pixels.
osg::ref_ptr<osg::Node> tilted(const osg::Vec4& colour, float z = 0);
