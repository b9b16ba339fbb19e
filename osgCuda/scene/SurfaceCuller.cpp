#include "scene/SurfaceCuller.h"

#include "binding/Inherited.h"

#include <osg/AlphaFunc>
#include <osg/Billboard>
#include <osg/Depth>

namespace osgCuda::detail {
namespace {

osgUtil::StateGraph* below(osgUtil::StateGraph* graph, const osg::Node& node)
{
    return node.getStateSet() != nullptr ? graph->find_or_insert(node.getStateSet()) : graph;
}

} // namespace

SurfaceCuller::SurfaceCuller()
{
    _cutOut->setAttribute(new osg::AlphaFunc(osg::AlphaFunc::GREATER, 0), osg::StateAttribute::OVERRIDE);
    _cutOut->setMode(GL_ALPHA_TEST, osg::StateAttribute::ON | osg::StateAttribute::OVERRIDE);
}

void SurfaceCuller::begin(osgUtil::CullVisitor& view)
{
    reset();
    setFrameStamp(const_cast<osg::FrameStamp*>(view.getFrameStamp()));
    setTraversalNumber(view.getTraversalNumber());
    setTraversalMask(view.getTraversalMask());
    setNodeMaskOverride(view.getNodeMaskOverride());
    setRenderInfo(view.getRenderInfo());
    setDatabaseRequestHandler(view.getDatabaseRequestHandler());
    setImageRequestHandler(view.getImageRequestHandler());
    setCullSettings(view);
    setRenderStage(view.getCurrentRenderStage());
    _inherited = view.getCurrentStateGraph();
    pushViewport(view.getViewport());
    pushProjectionMatrix(view.getProjectionMatrix());
    pushModelViewMatrix(view.getModelViewMatrix(), osg::Transform::ABSOLUTE_RF);
}

void SurfaceCuller::end()
{
    popModelViewMatrix();
    CullStack::popProjectionMatrix();
    popViewport();
    setRenderStage(nullptr);
    setStateGraph(nullptr);
    getRenderInfo() = osg::RenderInfo();
    _empty->prune();
}

void SurfaceCuller::inheritState(bool inherit)
{
    setStateGraph(inherit ? _inherited : _empty.get());
}

void SurfaceCuller::cullChildren(osg::Group& group, const StateFor& stateFor)
{
    _stateFor = &stateFor;
    _firstChild = getNodePath().size();
    group.osg::Group::traverse(*this);
}

SurfaceCuller::Lineage SurfaceCuller::lineage() const
{
    Lineage lineage;
    const osg::Node* named = nullptr;
    for (std::size_t i = _firstChild; i < getNodePath().size(); ++i) {
        const osg::Node& node = *getNodePath()[i];
        named = node.getName().empty() ? named : &node;
        if (const osg::Transform* transform = node.asTransform())
            lineage.transforms = extended(lineage.transforms, *transform);
    }
    lineage.name = named != nullptr ? named->getName() : "";
    return lineage;
}

template <class Cull>
void SurfaceCuller::asSurface(const osg::Drawable& drawable, const osgUtil::StateGraph* graph, const Cull& cull)
{
    const auto* depth = inheritedAttribute<osg::Depth>(graph, osg::StateAttribute::DEPTH);
    const bool writesDepth =
        inheritedMode(graph, GL_DEPTH_TEST).value_or(true) && (depth == nullptr || depth->getWriteMask());
    const osg::StateSet* state = writesDepth ? (*_stateFor)(drawable) : nullptr;
    if (state == nullptr)
        return;
    const bool cuts =
        inheritedMode(graph, GL_BLEND).value_or(false) && !inheritedMode(graph, GL_ALPHA_TEST).value_or(false);
    pushStateSet(state);
    if (cuts)
        pushStateSet(_cutOut);
    cull();
    if (cuts)
        popStateSet();
    popStateSet();
}

void SurfaceCuller::apply(osg::Drawable& drawable)
{
    asSurface(drawable, below(getCurrentStateGraph(), drawable), [&] { CullVisitor::apply(drawable); });
}

/// OSG culls a billboard's drawables without visiting them, so the first stands for all.
void SurfaceCuller::apply(osg::Billboard& billboard)
{
    if (const osg::Drawable* first = billboard.getNumDrawables() > 0 ? billboard.getDrawable(0) : nullptr)
        asSurface(*first, below(below(getCurrentStateGraph(), billboard), *first),
                  [&] { CullVisitor::apply(billboard); });
}

void SurfaceCuller::apply(osg::Camera& camera)
{
    if (!isApart(camera))
        CullVisitor::apply(camera);
}

} // namespace osgCuda::detail
