#include <osgCuda/KernelNode.h>

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "files/PipelineReader.h"
#include "runtime/Check.h"
#include "scene/NodeState.h"
#include "scene/ResultDelivery.h"
#include "scene/Viewpoint.h"

#include <osgUtil/Optimizer>

#include <algorithm>
#include <set>

namespace osgCuda {
namespace {

using namespace detail;

template <class Use> void forEachArray(const NodeConfig& config, const Use& use)
{
    for (const BoundArrays* arrays : {&config.arrays, &config.drawCounts})
        for (const auto& array : *arrays)
            if (osg::BufferData* data = array.second->current())
                use(*data);
}

/// Runs the update callbacks that OSG misses, since it looks only in StateSets. Returns whether there are any.
bool updateLooseTextures(const BoundImages& sources, osg::NodeVisitor& visitor)
{
    std::set<osg::ref_ptr<osg::Texture>> textures; // A callback may bind others.
    for (const auto& [name, source] : sources)
        if (source.texture && source.texture->getNumParents() == 0 && source.texture->getUpdateCallback() != nullptr)
            textures.insert(source.texture);
    for (const osg::ref_ptr<osg::Texture>& texture : textures)
        if (const osg::ref_ptr<osg::StateAttributeCallback> callback = texture->getUpdateCallback())
            (*callback)(texture, &visitor);
    return !textures.empty();
}

} // namespace

NodeState& detail::stateOf(const KernelNode& node)
{
    return *node._state;
}

KernelNode::KernelNode() : _state(std::make_unique<NodeState>(NodeConfig{}))
{
    // The passes run wherever the camera looks.
    setCullingActive(false);
    changed();
}

KernelNode::KernelNode(const KernelNode& other, const osg::CopyOp& copy)
    : osg::Group(other, copy), _state(std::make_unique<NodeState>(other._state->config))
{
    for (auto& image : _state->config.pipeline.images)
        image.second.data = copy(image.second.data.get());
    for (auto& buffer : _state->config.pipeline.buffers)
        buffer.second.data = copy(buffer.second.data.get());
    _state->config.exports.clear();
    _state->feedback->status.setLoadError(_state->config.loadError);
    setAutoReload(other._state->reloader != nullptr);
    if (other._state->drawHook)
        setDrawCamera(other._state->drawHook->camera());
    passesChanged();
}

KernelNode::~KernelNode() = default;

void KernelNode::setPipeline(Pipeline pipeline)
{
    pipeline.scene.scope = _state->config.scope.value_or(pipeline.scene.scope);
    _state->config.pipeline = std::move(pipeline);
    _state->config.loadError.reset();
    _state->feedback->status.setLoadError(std::nullopt);
    passesChanged();
}

const Pipeline& KernelNode::getPipeline() const
{
    return _state->config.pipeline;
}

bool KernelNode::loadPipeline(const std::string& file, const osgDB::Options* options)
{
    _state->config.options = options;
    Pipeline remains;
    try {
        setPipeline(readPipelineFile(file, options, remains));
        return true;
    } catch (const Error& error) {
        setPipeline(remains);
        _state->config.loadError = error;
        _state->feedback->status.setLoadError(error);
        return false;
    }
}

void KernelNode::addPass(Pass pass)
{
    _state->config.pipeline.passes.push_back(std::move(pass));
    passesChanged();
}

void KernelNode::setRenderOrder(osg::Camera::RenderOrder order, int number)
{
    _state->config.placement.order = order;
    _state->config.placement.number = number;
}

void KernelNode::setDrawCamera(osg::Camera* camera)
{
    if (camera == nullptr || !_state->drawHook || _state->drawHook->camera() != camera)
        _state->drawHook = camera != nullptr ? std::make_unique<DrawHook>(*camera) : nullptr;
}

void KernelNode::setOncePerFrame(bool once)
{
    if (std::exchange(_state->config.placement.oncePerFrame, once) != once)
        _state->forgetViews();
}

void KernelNode::setBackend(Backend backend, int device)
{
    _state->config.settings.backend = backend;
    _state->config.settings.device = device;
    changed();
}

Backend KernelNode::getActiveBackend() const
{
    return _state->feedback->status.backend();
}

void KernelNode::setWaitForCompile(bool wait)
{
    _state->config.settings.waitForCompile = wait;
    changed();
}

void KernelNode::setWaitForKernels(bool wait)
{
    _state->config.settings.waitForKernels = wait;
    changed();
}

void KernelNode::setChecked(bool checked)
{
    _state->config.settings.checked = checked;
    changed();
}

void KernelNode::setStrict(bool strict)
{
    _state->config.settings.strict = strict;
    changed();
}

void KernelNode::setTimeLimit(double seconds)
{
    if (!(seconds >= 0))
        refuse({}, "the time limit is {}, and must be 0 or more seconds", seconds);
    _state->config.settings.timeLimit = seconds;
    changed();
}

void KernelNode::setResultCallback(std::vector<std::string> names, std::function<void(const Results&)> callback)
{
    _state->config.results = callback ? std::move(names) : std::vector<std::string>();
    _state->config.resultCallback = _state->config.results.empty() ? nullptr : std::move(callback);
    changed();
}

void KernelNode::flushResults()
{
    _state->feedback->draws.wait();
    deliverResults(*this, true);
}

void KernelNode::reset()
{
    ++_state->config.resets;
    _state->builder.invalidateValues();
    keepUpdating(true);
}

void KernelNode::setTimingEnabled(bool enabled)
{
    _state->config.settings.timing = enabled;
    changed();
}

Timings KernelNode::getTimings() const
{
    return _state->feedback->status.timings();
}

std::optional<Error> KernelNode::getError() const
{
    return _state->feedback->status.error();
}

void KernelNode::check()
{
    SnapshotBuilder& builder = _state->builder;
    NodeStatus& status = _state->feedback->status;
    builder.refresh(_state->config, status);
    const BoundImages& images = *builder.images();
    for (const std::string& warning :
         detail::check(*builder.setup(), *builder.values(), keysOf(images), addDeclaredTextures(images, {})).warnings)
        status.warn(warning);
    const Program& program = builder.setup()->program;
    const Survey survey = program.cameras.empty() && !followsNode(program.viewpoint) ? Survey() : Survey(*this);
    if (followsNode(program.viewpoint))
        followedIn(survey, program.viewpoint, program.sceneOrigin);
    for (const Program::Camera& camera : program.cameras)
        if (camera.isWanted && followsNode(camera.spec.viewpoint))
            followedIn(survey, camera.spec.viewpoint, camera.spec.origin);
}

void KernelNode::traverse(osg::NodeVisitor& visitor)
{
    if (osgUtil::CullVisitor* culler = visitor.asCullVisitor())
        return _state->cull(*culler, *this);
    const bool updates = visitor.getVisitorType() == osg::NodeVisitor::UPDATE_VISITOR;
    if (updates) {
        _state->installHooks(visitor);
        _state->prepareOutputs();
        _state->prepareArrays(*this);
        const bool animated = updateLooseTextures(_state->config.images, visitor);
        keepUpdating(animated || !_state->isIdle());
    } else if (osgGA::EventVisitor* events = visitor.asEventVisitor(); events != nullptr && _state->reloader) {
        if (_state->reloader->poll(*this, *events)) {
            changed();
            dirtyBound();
        }
    } else if (!_state->config.arrays.empty() && dynamic_cast<osgUtil::BaseOptimizerVisitor*>(&visitor) != nullptr) {
        _state->adoptAtOnce(*this); // Before its later steps.
        keepUpdating(true);
    }
    osg::Group::traverse(visitor);
    if (!updates)
        return;
    _state->updateHome(visitor, *this);
    deliverResultsInUpdate(*this, visitor); // Last, since the node may be gone afterwards.
}

osg::BoundingSphere KernelNode::computeBound() const
{
    osg::BoundingSphere bound = osg::Group::computeBound();
    bound.expandBy(boundOfDraws(_state->config.pipeline));
    // A viewer needs somewhere to look.
    return bound.valid() || _state->config.pipeline.draws.empty() ? bound : osg::BoundingSphere({}, 1);
}

void KernelNode::resizeGLObjectBuffers(unsigned contexts)
{
    osg::Group::resizeGLObjectBuffers(contexts);
    // Left to grow by itself, a texture's list would do so under another context's draw.
    for (const auto& source : _state->config.images)
        if (source.second.texture)
            source.second.texture->resizeGLObjectBuffers(contexts);
    forEachArray(_state->config, [&](osg::BufferData& data) { data.resizeGLObjectBuffers(contexts); });
}

void KernelNode::releaseGLObjects(osg::State* state) const
{
    osg::Group::releaseGLObjects(state);
    _state->release(state);
    // Textures that only kernels use are in no StateSet, where OSG would find them.
    for (const auto& source : _state->config.images)
        if (source.second.texture)
            source.second.texture->releaseGLObjects(state);
    forEachArray(_state->config, [&](const osg::BufferData& data) { data.releaseGLObjects(state); });
}

/// A viewer that draws on demand goes on while anything wants the update traversal: here, until the kernels have run,
/// and for as long as their result changes by itself.
void KernelNode::keepUpdating(bool busy)
{
    if (std::exchange(_state->updating, busy) != busy)
        setNumChildrenRequiringUpdateTraversal(getNumChildrenRequiringUpdateTraversal() + (busy ? 1U : -1U));
}

void KernelNode::passesChanged()
{
    _state->builder.invalidatePasses();
    dirtyBound();
    _state->feedback->status.setEditError(std::nullopt);
    if (_state->reloader)
        _state->reloader->restart();
    changed();
}

void KernelNode::changed()
{
    _state->builder.invalidateSetup();
    keepUpdating(true);
}

} // namespace osgCuda
