#include "scene/SceneCamera.h"

#include "gl/Multisampling.h"
#include "scene/KernelCamera.h"

namespace osgCuda::detail {
namespace {

using Stage = osgUtil::RenderStage;

struct BeforeSetUp : osg::Camera::DrawCallback
{
    void operator()(osg::RenderInfo& info) const override { gl::mendMultisampling(info.getContextID()); }
};

/// A stage has its own copy of the state above it, so this changes no other.
void replaceState(osgUtil::StateGraph& graph, const osg::StateSet* from, const osg::StateSet* to)
{
    if (graph.getStateSet() == from)
        return graph.setStateSet(to);
    for (const auto& child : graph._children)
        replaceState(*child.second, from, to);
}

/// Gives a stage, and those within it, the view's viewport and colour mask wherever they inherited the scene's.
void rehome(Stage& stage, Stage& scene, Stage& view, const osg::StateSet& empty)
{
    if (stage.getViewport() == scene.getViewport())
        stage.setViewport(view.getViewport());
    if (stage.getColorMask() == scene.getColorMask())
        stage.setColorMask(view.getColorMask());
    if (osgUtil::StateGraph* graph = stage.getStateGraph()) // A camera keeps those two in its StateSet as well.
        replaceState(*graph, scene.getCamera()->getStateSet(), &empty);
    for (const Stage::RenderStageList* list : {&stage.getPreRenderList(), &stage.getPostRenderList()})
        for (const auto& inner : *list)
            rehome(*inner.second, scene, view, empty);
}

/// A HUD among the children would draw into the window before the view clears that. So it moves to the view's stage,
/// where it would be without the node.
void liftOverlays(Stage& scene, Stage& view, const osg::StateSet& empty)
{
    scene.getPostRenderList().remove_if([&](const Stage::RenderStageOrderPair& entry) {
        const osg::Camera* camera = entry.second->getCamera();
        if (camera == nullptr || camera->getRenderTargetImplementation() != osg::Camera::FRAME_BUFFER ||
            belongsToKernels(*camera))
            return false;
        rehome(*entry.second, scene, view, empty);
        view.addPostRenderStage(entry.second, entry.first);
        return true;
    });
}

/// Lights and clip planes belong to a stage, pass on only one level down, and are looked for there by osgShadow. So the
/// scene's stage uses the view's own list of them.
void standIn(Stage& scene, Stage& view, osgUtil::RenderBin& bin)
{
    scene.setPositionalStateContainer(view.getPositionalStateContainer());
    scene.setInheritedPositionalStateContainer(view.getInheritedPositionalStateContainer());
    scene.setInheritedPositionalStateContainerMatrix(view.getInheritedPositionalStateContainerMatrix());
    scene.setInitialViewMatrix(view.getInitialViewMatrix());
    scene.setSortMode(bin.getSortMode());
    scene.setSortCallback(bin.getSortCallback());
}

} // namespace

/// An ordinary camera would fit near and far to the children alone, and their depth would then mean nothing beside
/// that of the node's siblings. So the children are culled with the view's own projection object, which OSG clamps
/// later, once it knows everybody's range.
class SceneCamera::Callback final : public osg::NodeCallback
{
public:
    void cull(osgUtil::CullVisitor& visitor, osg::Camera& camera, osg::Group& group, CameraLog& log)
    {
        _group = &group;
        _log = &log;
        _bin = visitor.getCurrentRenderBin();
        _projection = visitor.getProjectionMatrix();
        _near = visitor.getCalculatedNearPlane();
        _far = visitor.getCalculatedFarPlane();
        if (_stage) // The visitor is about to empty it.
            _stage->setPositionalStateContainer(nullptr);
        camera.accept(visitor);
        visitor.setCalculatedNearPlane(_near);
        visitor.setCalculatedFarPlane(_far);
    }

    void operator()(osg::Node* /*camera*/, osg::NodeVisitor* nodeVisitor) override
    {
        osgUtil::CullVisitor& visitor = *nodeVisitor->asCullVisitor();
        _stage = visitor.getCurrentRenderStage();
        standIn(*_stage, *_bin->getStage(), *_bin);
        visitor.pushProjectionMatrix(_projection);
        _log->add(visitor);
        _group->osg::Group::traverse(visitor);
        visitor.computeNearPlane();
        _near = std::min(_near, visitor.getCalculatedNearPlane());
        _far = std::max(_far, visitor.getCalculatedFarPlane());
        visitor.osg::CullStack::popProjectionMatrix();
        liftOverlays(*_stage, *_bin->getStage(), *_empty);
    }

private:
    osg::ref_ptr<Stage> _stage;
    const osg::ref_ptr<osg::StateSet> _empty = new osg::StateSet;
    // Valid during cull().
    osg::Group* _group = nullptr;
    CameraLog* _log = nullptr;
    osgUtil::RenderBin* _bin = nullptr; ///< Where the children would be without the node.
    osg::RefMatrix* _projection = nullptr;
    osgUtil::CullVisitor::value_type _near = 0;
    osgUtil::CullVisitor::value_type _far = 0;
};

SceneCamera::SceneCamera(std::shared_ptr<const SceneTarget> target, ViewToken* view)
    : _target(std::move(target)), _callback(new Callback), _camera(new osg::Camera)
{
    const auto samples = static_cast<unsigned>(_target->samples > 1 ? _target->samples : 0);
    _camera->setName("osgCuda scene");
    _camera->setRenderOrder(osg::Camera::PRE_RENDER, std::numeric_limits<int>::max());
    _camera->setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT, osg::Camera::FRAME_BUFFER);
    _camera->setViewport(0, 0, _target->width, _target->height);
    _camera->setClearMask(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    _camera->setColorMask(true, true, true, true);
    _camera->setUserData(view);
    _camera->attach(osg::Camera::COLOR_BUFFER0, _target->colour, 0, 0, false, samples, samples);
    _camera->attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, _target->depthStencil, 0, 0, false, samples, samples);
    _camera->setCullCallback(_callback);
    if (samples > 0)
        _camera->setInitialDrawCallback(new BeforeSetUp);
}

SceneCamera::~SceneCamera() = default;

void SceneCamera::cull(osgUtil::CullVisitor& visitor, osg::Group& group, const InheritedRenderState& around,
                       const osg::Vec4& clearColour)
{
    const Stage& view = *visitor.getCurrentRenderStage();
    _camera->getOrCreateStateSet()->setMode(GL_STENCIL_TEST,
                                            around.masked ? osg::StateAttribute::OFF | osg::StateAttribute::PROTECTED
                                                          : osg::StateAttribute::INHERIT);
    _camera->setClearColor(clearColour);
    _camera->setClearDepth(view.getClearDepth());
    _camera->setClearStencil(view.getClearStencil());
    _callback->cull(visitor, *_camera, group, *_target->log);
}

} // namespace osgCuda::detail
