#pragma once

#include "scene/InheritedRenderState.h"
#include "scene/SceneTarget.h"

#include <osg/Depth>
#include <osg/Geometry>

namespace osgCuda::detail {

/// Shows a PostProcessNode's result over the whole viewport, at its children's depth. One for each cull visitor, since
/// only the draw knows what there is to show, and then changes the state of a triangle that is already culled.
class Display : public osg::Referenced
{
public:
    explicit Display(std::shared_ptr<const SceneTarget> target);

    void cull(osgUtil::CullVisitor& visitor, const InheritedRenderState& around, bool blend);

    /// On the draw thread, before the triangle is drawn: the display texture, or with no format the scene's.
    void show(std::optional<Format> format);

protected:
    ~Display() override = default;

private:
    std::shared_ptr<const SceneTarget> _target;
    osg::ref_ptr<osg::Geometry> _triangle;
    osg::ref_ptr<osg::StateSet> _state;
    osg::ref_ptr<osg::Depth> _depth = new osg::Depth;
    osg::ref_ptr<osg::Uniform> _grey;
    osg::ref_ptr<osg::Uniform> _opaque;
    std::optional<std::pair<bool, Format>> _shown;
    std::optional<bool> _blends;
};

} // namespace osgCuda::detail
