#include "scene/ViewStage.h"

#include "base/Errors.h"
#include "scene/KernelCamera.h"

#include <algorithm>

namespace osgCuda::detail {

namespace {

/// Whether `later` draws the node on top of what `camera` left, as the near half of a depth partition does.
bool continues(const osg::Camera& later, const osg::Camera& camera, const osg::NodePath& path)
{
    const auto isChild = [&](const osg::Node* node) { return later.containsNode(node); };
    const auto isSeen = [&](const osg::Node* node) { return (node->getNodeMask() & later.getCullMask()) != 0; };
    return later.getNodeMask() != 0 && (later.getClearMask() & GL_COLOR_BUFFER_BIT) == 0 &&
           later.getBufferAttachmentMap().empty() && later.getDrawBuffer() == camera.getDrawBuffer() &&
           later.getViewport() != nullptr && later.getViewport()->compare(*camera.getViewport()) == 0 &&
           std::any_of(path.begin(), path.end(), isChild) && std::all_of(path.begin(), path.end(), isSeen);
}

/// A HUD, or the like, of the application's.
bool isOverlay(const osgUtil::RenderStage::RenderStageOrderPair& entry)
{
    const osg::Camera* camera = entry.second->getCamera();
    return camera != nullptr && !belongsToKernels(*camera) && camera->getName() != unprocessedOverlay;
}

bool hasAttachments(const osgUtil::RenderStage& stage)
{
    return stage.getCamera() != nullptr && !stage.getCamera()->getBufferAttachmentMap().empty();
}

} // namespace

ViewStage::ViewStage(std::shared_ptr<SceneTarget> target) : _target(std::move(target)), _display(new Display(_target))
{
}

bool ViewStage::finishesPicture(osgUtil::CullVisitor& visitor)
{
    const osg::Camera* camera = visitor.getCurrentCamera();
    if (hasAttachments(*visitor.getCurrentRenderStage())) // A shadow map's camera has no colours.
        return camera->getBufferAttachmentMap().rbegin()->first >= osg::Camera::COLOR_BUFFER ||
               camera->getRenderTargetImplementation() == osg::Camera::FRAME_BUFFER;
    if (camera == nullptr || camera->getGraphicsContext() == nullptr || camera->getViewport() == nullptr)
        return true;
    // The context draws its cameras by their render order, and equal ones as it lists them.
    const osg::CameraRenderOrderSortOp before;
    bool listedLater = false;
    for (const osg::Camera* other : camera->getGraphicsContext()->getCameras()) {
        const bool later = before(camera, other) || (listedLater && !before(other, camera));
        if (later && continues(*other, *camera, visitor.getNodePath()))
            return false;
        listedLater = listedLater || other == camera;
    }
    return true;
}

bool ViewStage::isStaged(osgUtil::CullVisitor& visitor) const
{
    const RenderStageList& stages = visitor.getCurrentRenderStage()->getPostRenderList();
    return std::any_of(stages.begin(), stages.end(), [&](const auto& stage) { return stage.second == this; });
}

void ViewStage::cull(osgUtil::CullVisitor& visitor, Snapshot snapshot, const Pipeline::Scene& scene)
{
    _snapshot = std::move(snapshot);

    _around.emplace(visitor);
    _format = chosenFormat(scene);
    _target->log->add(visitor);
    StageHook::install(*visitor.getCurrentRenderStage());
    visitor.getCurrentRenderStage()->addPostRenderStage(this, std::numeric_limits<int>::max());
}

void ViewStage::afterBins(osgUtil::RenderStage& stage, GLuint framebuffer, osg::RenderInfo& info,
                          osgUtil::RenderLeaf*& previous)
{
    _view = &stage;
    const osg::Viewport& viewport = *stage.getViewport();
    _region = {framebuffer,
               GL_NONE,
               static_cast<int>(viewport.x()),
               static_cast<int>(viewport.y()),
               static_cast<int>(viewport.width()),
               static_cast<int>(viewport.height())};
    _jobs.assign(1, Job(_snapshot));
    // Depth and stencil are taken now, since an overlay clears them.
    _jobs[0].error = errorOf([&] {
        gl::loadFunctions();
        fitTarget();
        capture(*info.getState(), "depth", Aspect::Depth);
        capture(*info.getState(), "stencil", Aspect::Stencil);
    });
    // OSG is about to hand attachments on, and overlays draw into none.
    const RenderStageList& later = stage.getPostRenderList();
    if (hasAttachments(stage) || std::none_of(later.begin(), later.end(), isOverlay))
        process(info, previous);
}

void ViewStage::draw(osg::RenderInfo& info, osgUtil::RenderLeaf*& previous)
{
    if (_jobs.empty())
        return;
    // An overlay of the highest order may be listed after this. A stage that has drawn does not draw again.
    for (const RenderStageOrderPair& later : _view->getPostRenderList())
        if (isOverlay(later))
            later.second->draw(info, previous);
    process(info, previous);
}

void ViewStage::fitTarget()
{
    _buffers = gl::describe(_region);
    _buffers.require(Aspect::Colour);
    Element element = _buffers.colour->element;
    if (isInteger(element) || (_format && isInteger(_format->element)))
        refuse({}, "scope = \"view\" takes no picture of integers; bind the camera's texture to a KernelNode");
    _srgb = element == Element::Srgb8 && _around->encodesSrgb();
    element = element == Element::Srgb8 && !_srgb ? Element::Unorm8 : element;
    const Shape shape{_region.width, _region.height, _format.value_or(Format{element, Layout::RGBA})};
    if (_target->fit({shape, _buffers.hasDepth ? _buffers.depthStencil : GL_DEPTH24_STENCIL8}))
        _proven = false;
}

void ViewStage::capture(osg::State& state, const char* name, Aspect aspect)
{
    const Program& program = _snapshot.setup->program;
    const std::optional<Operand> image = program.find(name);
    if (!image || !program[image->resource()].isImported() || !program[image->resource()].used)
        return;
    _buffers.require(aspect);
    const osg::Texture& texture = *_target->images->at(name).texture;
    const gl::Binding restore(GL_TEXTURE_2D, 0);
    if (texture.getTextureObject(state.getContextID()) == nullptr)
        texture.apply(state);
    GlImage to;
    to.name = texture.getTextureObject(state.getContextID())->id();
    to.target = GL_TEXTURE_2D;
    to.aspect = aspect;
    to.internalFormat = static_cast<GLenum>(texture.getInternalFormat());
    gl::copy(_region, to, _srgb, !_proven);
}

void ViewStage::process(osg::RenderInfo& info, osgUtil::RenderLeaf*& previous)
{
    osg::State& state = *info.getState();
    if (previous != nullptr) { // Nothing of the last leaf's state is meant for this, and the next leaf starts anew.
        osgUtil::StateGraph::moveToRootStateGraph(state, std::exchange(previous, nullptr)->_parent);
        state.apply();
    }
    Job& job = _jobs[0];
    if (!job.error)
        job.error = errorOf([&] { capture(state, "scene", Aspect::Colour); });
    _proven = !job.error;
    detail::draw(state, _jobs);
    if (job.shown && _snapshot.setup->program.display) {
        const gl::Binding bound(GL_DRAW_FRAMEBUFFER, _region.framebuffer);
        _display->show(state, job.shown);
        _display->replace(info, *_view, _srgb);
        state.apply();
    }
    _jobs.clear();
}

} // namespace osgCuda::detail
