#pragma once

#include "scene/Survey.h"

#include <osgUtil/CullVisitor>

#include <functional>

namespace osgCuda::detail {

/// Culls a group's children beside a view's own visitor, for the passes that find surfaces. Each drawable gets a state
/// of the caller's choice, so the model needs no change and keeps its shaders. What writes no depth is left out, as are
/// cameras and pipelines within the model, and what is blended at an alpha of 0.
class SurfaceCuller final : public osgUtil::CullVisitor
{
public:
    /// Null leaves the drawable out.
    using StateFor = std::function<const osg::StateSet*(const osg::Drawable&)>;

    /// What a drawable has from the nodes above it.
    struct Lineage
    {
        std::string name; ///< The nearest.
        TransformKey transforms = 0;
    };

    SurfaceCuller();

    /// Starts a frame. The cameras that it culls until end() become stages of the view's current one.
    void begin(osgUtil::CullVisitor& view);
    void end();
    /// Whether those cameras inherit the state above the node.
    void inheritState(bool inherit);

    /// From within a camera.
    void cullChildren(osg::Group& group, const StateFor& stateFor);
    /// Of the drawable in hand.
    Lineage lineage() const;

    using CullVisitor::apply;
    void apply(osg::Drawable& drawable) override;
    void apply(osg::Billboard& billboard) override;
    void apply(osg::Camera& camera) override;

private:
    ~SurfaceCuller() override = default;

    /// `graph` has the drawable's own state too.
    template <class Cull>
    void asSurface(const osg::Drawable& drawable, const osgUtil::StateGraph* graph, const Cull& cull);

    osgUtil::StateGraph* _inherited = nullptr; ///< The view's, between begin() and end().
    osg::ref_ptr<osgUtil::StateGraph> _empty = new osgUtil::StateGraph;
    osg::ref_ptr<osg::StateSet> _cutOut = new osg::StateSet;
    const StateFor* _stateFor = nullptr;
    std::size_t _firstChild = 0; ///< In the node path.
};

} // namespace osgCuda::detail
