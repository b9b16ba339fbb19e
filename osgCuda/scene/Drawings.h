#pragma once

#include "runtime/Snapshot.h"

#include <osg/Group>

namespace osgCuda::detail {

/// A pipeline's draws as drawables, for one view. One for each cull visitor.
class Drawings
{
public:
    /// Makes them anew if the setup has changed.
    void follow(const Snapshot& snapshot);

    void cull(osgUtil::CullVisitor& visitor) const;

    /// A group with the node's children and the drawables, for cameras to cull in its place during this cull.
    osg::Group& beside(osg::Group& node);

private:
    class Children;

    std::shared_ptr<const Setup> _setup;
    osg::ref_ptr<osg::Group> _drawables; ///< Null if there are none.
    osg::ref_ptr<osg::Group> _all;
};

/// Of those draws that have one, within nested pipelines too.
osg::BoundingBox boundOfDraws(const Pipeline& pipeline);

} // namespace osgCuda::detail
