#include "scene/SceneCamera.h"

#include "base/Errors.h"
#include "gl/Textures.h"
#include "scene/KernelCamera.h"

namespace osgCuda::detail {
namespace {

using Stage = osgUtil::RenderStage;

/// The framebuffer that a stage is about to draw into.
GLuint framebufferOf(Stage& view, osg::RenderInfo& info)
{
    const osg::Camera* camera = view.getCamera();
    if (view.getCameraRequiresSetUp() && camera != nullptr &&
        camera->getRenderTargetImplementation() == osg::Camera::FRAME_BUFFER_OBJECT) {
        view.runCameraSetUp(info);
        view.setCameraRequiresSetUp(true); // Its own callbacks may yet change the attachments.
    }
    const osg::FrameBufferObject* own = view.getFrameBufferObject();
    return own != nullptr ? own->getHandle(info.getContextID()) : gl::boundFramebuffer();
}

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
    explicit Callback(std::shared_ptr<CameraLog> log) : _log(std::move(log)) {}

    Stage* stage() const { return _stage; }

    void cull(osgUtil::CullVisitor& visitor, osg::Camera& camera, osg::Group& group)
    {
        _group = &group;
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
        // osgShadow fits its map to the leaves that it finds in the view's bins. So for now, the children's are there.
        osgUtil::RenderBin::RenderBinList& bins = _bin->getStage()->getRenderBinList();
        const auto [entry, added] = bins.try_emplace(std::numeric_limits<int>::min(), _stage);
        _group->osg::Group::traverse(visitor);
        if (added)
            bins.erase(entry);
        visitor.computeNearPlane();
        _near = std::min(_near, visitor.getCalculatedNearPlane());
        _far = std::max(_far, visitor.getCalculatedFarPlane());
        visitor.osg::CullStack::popProjectionMatrix();
        liftOverlays(*_stage, *_bin->getStage(), *_empty);
    }

private:
    std::shared_ptr<CameraLog> _log;
    osg::ref_ptr<Stage> _stage;
    const osg::ref_ptr<osg::StateSet> _empty = new osg::StateSet;
    // Valid during cull().
    osg::Group* _group = nullptr;

    osgUtil::RenderBin* _bin = nullptr; ///< Where the children would be without the node.
    osg::RefMatrix* _projection = nullptr;
    osgUtil::CullVisitor::value_type _near = 0;
    osgUtil::CullVisitor::value_type _far = 0;
};

/// Before the camera draws, gives it textures like the view's buffers; and afterwards, binds again what was bound,
/// where OSG has bound the context's default.
class SceneCamera::FollowView final : public osg::Camera::DrawCallback
{
public:
    /// From cull to the draw of the same frame.
    struct Frame
    {
        Stage* view;
        Stage* own;
        InheritedRenderState around;
        std::optional<Format> format;
        int samples;
    };

    FollowView(std::shared_ptr<SceneTarget> target, Display* display) : _target(std::move(target)), _display(display) {}

    void set(const Frame& frame) { _frame = frame; }

    void operator()(osg::RenderInfo& info) const override
    {
        if (errorOf(gl::loadFunctions)) // The node's kernels will say so.
            return;
        if (_bound)
            return gl::bindFramebuffer(*std::exchange(_bound, std::nullopt));
        _bound = gl::boundFramebuffer();
        const gl::Buffers view = gl::describe(gl::Region{framebufferOf(*_frame->view, info)});
        _target->fit(specFor(view));
        _display->setPerSample(view.samples > 1 && view.samples == _target->spec().samples);

        osg::Camera& camera = *info.getCurrentCamera();
        if (camera.getBufferAttachmentMap()[osg::Camera::COLOR_BUFFER0]._texture != _target->colour()) {
            camera.attach(osg::Camera::COLOR_BUFFER0, _target->colour());
            camera.attach(osg::Camera::PACKED_DEPTH_STENCIL_BUFFER, _target->depthStencil());
            _frame->own->runCameraSetUp(info);
        }
        gl::bindFramebuffer(*_bound);
    }

private:
    SceneTarget::Spec specFor(const gl::Buffers& view) const
    {
        const bool srgb = view.colour && view.colour->element == Element::Srgb8 && _frame->around.encodesSrgb();
        const Format format = _frame->format.value_or(Format{srgb ? Element::Srgb8 : Element::Unorm8, Layout::RGBA});
        const bool floatDepth = view.depthStencil == GL_DEPTH_COMPONENT32F || view.depthStencil == GL_DEPTH32F_STENCIL8;
        const int samples = _frame->samples > 0 ? _frame->samples : view.samples;
        const osg::Viewport& viewport = *_frame->own->getViewport();
        return {{static_cast<int>(viewport.width()), static_cast<int>(viewport.height()), format},
                static_cast<GLenum>(floatDepth ? GL_DEPTH32F_STENCIL8 : GL_DEPTH24_STENCIL8),
                samples > 1 ? gl::nearestSamples(samples, format) : 0};
    }

    std::shared_ptr<SceneTarget> _target;
    osg::ref_ptr<Display> _display;
    std::optional<Frame> _frame;
    mutable std::optional<GLuint> _bound; ///< Between the two calls.
};

SceneCamera::SceneCamera(std::shared_ptr<SceneTarget> target, Display* display, ViewToken* view)
    : _callback(new Callback(target->log)), _follow(new FollowView(std::move(target), display)),
      _camera(new osg::Camera)
{
    _camera->setName("osgCuda scene");
    _camera->setRenderOrder(osg::Camera::PRE_RENDER, std::numeric_limits<int>::max());
    _camera->setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT, osg::Camera::FRAME_BUFFER);
    _camera->setClearMask(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    _camera->setColorMask(true, true, true, true);
    _camera->setViewport(0, 0, 1, 1);
    _camera->setUserData(view);
    _camera->setCullCallback(_callback);
    _camera->setInitialDrawCallback(_follow);
    _camera->setFinalDrawCallback(_follow);
}

SceneCamera::~SceneCamera() = default;

void SceneCamera::cull(osgUtil::CullVisitor& visitor, osg::Group& group, const InheritedRenderState& around,
                       const Pipeline::Scene& scene, const osg::Vec4& background)
{
    Stage& view = *visitor.getCurrentRenderStage();
    _camera->getOrCreateStateSet()->setMode(GL_STENCIL_TEST,
                                            around.masked ? osg::StateAttribute::OFF | osg::StateAttribute::PROTECTED
                                                          : osg::StateAttribute::INHERIT);
    const osg::Viewport& viewport = *visitor.getViewport();
    _camera->getViewport()->setViewport(0, 0, std::floor(viewport.width()), std::floor(viewport.height()));
    _camera->setClearColor(scene.clear.value_or(background));
    _camera->setClearDepth(view.getClearDepth());
    _camera->setClearStencil(view.getClearStencil());
    _callback->cull(visitor, *_camera, group);
    _follow->set({&view, _callback->stage(), around, chosenFormat(scene), scene.samples});
}

} // namespace osgCuda::detail
