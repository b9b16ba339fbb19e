// The setters that give a KernelNode its values, images, buffers and cameras.
#include <osgCuda/KernelNode.h>

#include "base/Errors.h"
#include "model/Provenance.h"
#include "scene/Geometries.h"
#include "scene/NodeState.h"

#include <algorithm>

namespace osgCuda {
namespace {

using namespace detail;

/// Returns whether anything changed.
bool bind(NodeState& state, const std::string& name, osg::Texture* texture, unsigned layer, Aspect aspect)
{
    NodeConfig& config = state.config;
    if ((config.images.count(name) > 0) != (texture != nullptr))
        state.builder.invalidateSetup();
    if (texture == nullptr)
        return config.images.erase(name) > 0;
    // A draw may be reading the settings of a texture that is bound already.
    if (texture->getDataVariance() != osg::Object::DYNAMIC)
        texture->setDataVariance(osg::Object::DYNAMIC);
    if (texture->getResizeNonPowerOfTwoHint())
        texture->setResizeNonPowerOfTwoHint(false);
    BoundImage source;
    source.texture = texture;
    source.layer = static_cast<int>(layer);
    if (source.kind() == ImageKind::Flat && layer == allLayers)
        source.layer = 0;
    if (const auto old = config.images.find(name); old != config.images.end() && old->second.kind() != source.kind())
        state.builder.invalidateSetup();
    source.aspect = aspect;
    auto& known = config.inferred;
    known.erase(std::remove_if(known.begin(), known.end(), [](const auto& k) { return !k.first.valid(); }),
                known.end());
    const auto found = std::find_if(known.begin(), known.end(), [&](const auto& k) { return k.first == texture; });
    source.inferred = found != known.end() ? found->second : known.emplace_back(texture, source.inferred).second;
    if (std::exchange(config.images[name], source).sameImage(source))
        return false;
    state.builder.invalidateImages();
    return true;
}

/// Without data, it unbinds.
void bindArray(NodeState& state, const std::string& name, BoundArray array)
{
    state.config.arrays.erase(name);
    if (array.current() != nullptr)
        isolate(*array.current());
    if (array.data.valid() || array.texture.valid())
        state.config.arrays[name] = std::make_shared<BoundArray>(std::move(array));
    state.seeksGeometries = true;
}

} // namespace

void KernelNode::setVertexArray(const std::string& name, osg::Array* array)
{
    bindArray(*_state, name, {array});
    changed();
}

void KernelNode::setIndexArray(const std::string& name, osg::DrawElements* indices)
{
    bindArray(*_state, name, {indices});
    _state->adoptAtOnce(*this);
    changed();
}

void KernelNode::setDrawCount(const std::string& name, osg::PrimitiveSet* primitives)
{
    BoundArrays& counts = _state->config.drawCounts;
    for (auto it = counts.begin(); it != counts.end();) {
        BoundArray rest = *it->second;
        rest.counted.erase(std::remove(rest.counted.begin(), rest.counted.end(), primitives), rest.counted.end());
        it->second = std::make_shared<BoundArray>(rest);
        it = rest.counted.empty() || (primitives == nullptr && it->first == name) ? counts.erase(it) : std::next(it);
    }
    if (primitives != nullptr) {
        BoundArray count = counts.count(name) > 0 ? *counts.at(name) : BoundArray{new osg::UIntArray(1)};
        isolate(*count.data);
        count.counted.emplace_back(primitives);
        counts[name] = std::make_shared<BoundArray>(count);
    }
    _state->adoptAtOnce(*this);
    changed();
}

void KernelNode::setParameter(const std::string& name, const Value& value, const Origin& origin)
{
    const auto [found, added] = _state->config.pipeline.parameters.try_emplace(name);
    Pipeline::Parameter& parameter = found->second;
    if (added)
        parameter.origin = origin;
    if (added ? !_state->builder.hasParameter(name, value.size()) : parameter.value.size() != value.size())
        changed();
    else if (!added && parameter.value == value)
        return;
    parameter.value = value;
    _state->builder.invalidateValues();
    keepUpdating(true);
}

void KernelNode::setBuffer(const std::string& name, const osg::Array* array, const Origin& origin)
{
    const auto [found, added] = _state->config.pipeline.buffers.try_emplace(name);
    Pipeline::Buffer& buffer = found->second;
    if (added)
        buffer.origin = origin;
    if (added || !buffer.data || array == nullptr)
        changed();
    buffer.data = array;
    _state->builder.invalidateBuffer(name);
    keepUpdating(true);
}

void KernelNode::setImage(const std::string& name, const osg::Image* image, const std::optional<CameraInfo>& camera,
                          const Origin& origin)
{
    const auto [found, added] = _state->config.pipeline.images.try_emplace(name);
    Pipeline::Image& declared = found->second;
    if (added)
        declared.origin = origin;
    osg::ref_ptr<const osg::Image> pixels = image;
    bool sameShape = false;
    if (image != nullptr)
        errorOf([&] { // The draw reports an image that cannot be used.
            const Shape shape = shapeOf(*image, origin);
            if (!isFrozen(*image))
                pixels = frozenCopy(*image, origin);
            sameShape = declared.data && shapeOf(*declared.data, origin) == shape;
        });
    if (!sameShape || declared.camera.has_value() != camera.has_value())
        changed();
    declared.data = pixels;
    declared.camera = camera;
    _state->builder.invalidateValues();
    keepUpdating(true);
}

void KernelNode::setInput(const std::string& name, KernelNode* source, const std::string& output, const Origin& origin)
{
    osg::ref_ptr<KernelNode> before;
    if (const auto old = _state->config.inputs.extract(name); old && old.mapped().source.lock(before))
        before->changed();
    changed();
    if (source == nullptr)
        return;
    auto& exports = source->_state->config.exports;
    exports.erase(std::remove_if(exports.begin(), exports.end(), [](const auto& each) { return each.expired(); }),
                  exports.end());
    exports.push_back((_state->config.inputs[name] = {source, std::make_shared<std::string>(output), origin}).output);
    source->changed();
}

void KernelNode::setTexture(const std::string& name, osg::Texture* texture, unsigned layer)
{
    auto* buffer = dynamic_cast<osg::TextureBuffer*>(texture);
    if (buffer != nullptr || dynamic_cast<osg::TextureBuffer*>(getTexture(name)) != nullptr) {
        bindArray(*_state, name, {nullptr, buffer});
        changed();
    }
    if (buffer != nullptr)
        buffer->setDataVariance(osg::Object::DYNAMIC);
    if (bind(*_state, name, buffer != nullptr ? nullptr : texture, layer, Aspect::Colour))
        keepUpdating(true);
}

osg::Texture* KernelNode::getTexture(const std::string& name) const
{
    if (const auto array = _state->config.arrays.find(name); array != _state->config.arrays.end())
        return array->second->texture;
    const auto found = _state->config.images.find(name);
    return found != _state->config.images.end() ? found->second.texture.get() : nullptr;
}

void KernelNode::setStencilTexture(const std::string& name, osg::Texture* texture, unsigned layer)
{
    if (bind(*_state, name, texture, layer, Aspect::Stencil))
        keepUpdating(true);
}

void KernelNode::setCameraBuffer(const std::string& name, osg::Camera* camera, osg::Camera::BufferComponent buffer)
{
    _state->config.images.erase(name);
    if (camera != nullptr)
        _state->config.images[name].buffer = buffer;
    setCamera(name, camera);
}

void KernelNode::setCamera(const std::string& name, osg::Camera* camera)
{
    NodeConfig& config = _state->config;
    config.cameras.erase(name);
    if (camera != nullptr)
        config.cameras[name] = std::make_shared<CameraWatch>(*camera);
    else if (const auto source = config.images.find(name); source != config.images.end() && source->second.buffer)
        config.images.erase(source);
    changed();
}

} // namespace osgCuda
