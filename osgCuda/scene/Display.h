#pragma once

#include "scene/InheritedRenderState.h"
#include "scene/SceneTarget.h"

#include <osg/Depth>
#include <osg/Geometry>

namespace osgCuda::detail {

/// Shows a PostProcessNode's result over the whole viewport. One for each cull visitor, since only the draw knows what
/// there is to show, and then changes the state of a triangle that is already culled.
class Display : public osg::Referenced
{
public:
    explicit Display(std::shared_ptr<const SceneTarget> target);

    /// Puts it among the node's siblings, at its children's depth.
    void cull(osgUtil::CullVisitor& visitor, const InheritedRenderState& around, bool blend);
    /// Where the view has the scene's samples, each keeps its own depth. On the draw thread, before show().
    void setPerSample(bool perSample) { _perSample = perSample; }
    /// On the draw thread, before the triangle is drawn: the display texture, or with no format the scene's.
    void show(osg::State& state, std::optional<Format> format);

    /// In place of cull(): replaces the stage's colours now, alpha too, in the framebuffer that is bound.
    void replace(osg::RenderInfo& info, osgUtil::RenderStage& stage, bool srgb);

protected:
    ~Display() override = default;

private:
    std::shared_ptr<const SceneTarget> _target;
    osg::ref_ptr<osg::Geometry> _triangle;
    osg::ref_ptr<osg::StateSet> _state;
    osg::ref_ptr<osg::Depth> _depth = new osg::Depth;
    osg::ref_ptr<osg::Uniform> _opaque;
    std::optional<bool> _blends; ///< Unset unless it was culled.
    bool _perSample = false;
    using Shown = std::tuple<const osg::Texture*, const osg::Texture*, std::optional<Format>, bool>;
    std::optional<Shown> _shown;
    std::optional<std::tuple<Format, int, std::optional<Format>, bool>> _kind; ///< What the shaders are made for.
};

} // namespace osgCuda::detail
