#include "binding/BufferTable.h"

#include "base/Errors.h"
#include "gl/GuardedDraw.h"
#include "model/HostImage.h"

namespace osgCuda::detail {

osg::GLBufferObject& compiledObjectOf(const osg::BufferData& data, unsigned contextID)
{
    osg::GLBufferObject& object = *data.getOrCreateGLBufferObject(contextID);
    // Shaders reach whole words. After a resize OSG no longer rounds up to those, unless it starts over.
    const auto isShort = [&] {
        return object.getProfile()._size < osg::computeBufferAlignment(data.getTotalDataSize(), 4);
    };
    if (!object.isDirty() && !isShort())
        return object;
    const gl::Binding vertices(GL_ARRAY_BUFFER, 0);
    const gl::Binding indices(GL_ELEMENT_ARRAY_BUFFER, 0);
    if (isShort())
        object.clear();
    object.compileBuffer();
    return object;
}

void BufferTable::adopt(const Program& program, const BoundBuffers& bound)
{
    std::map<std::string, Binding> before = std::exchange(_bindings, std::map<std::string, Binding>());
    for (const Resource& resource : program.resources) {
        if (resource.buffer() == nullptr || !resource.used || !(resource.isImported() || resource.isDrawn))
            continue;
        // A draw count may go by an alias.
        const auto source = std::find_if(bound.begin(), bound.end(),
                                         [&](const auto& each) { return program.find(each.first)->is(resource.id); });
        osg::BufferData* data = source != bound.end() ? source->second.get() : nullptr;
        if (auto old = before.extract(resource.name); old && old.mapped().data == data)
            _bindings.insert(std::move(old));
        Binding& binding = _bindings[resource.name];
        binding.data = data;
        binding.origin = resource.origin();
        binding.bytes = resource.bytes();
    }
}

void BufferTable::refresh(const std::string& name, Binding& binding, unsigned contextID)
{
    const osg::BufferData& data = *binding.data;
    if (data.getTotalDataSize() != binding.bytes)
        refuse(binding.origin, "the array of '{}' was resized while a frame was drawn", name);
    if (data.getBufferObject() == nullptr || data.getBufferIndex() != 0)
        refuse(binding.origin, "the array of '{}' has lost its own buffer object; bind it again", name);
    osg::GLBufferObject& object = *data.getOrCreateGLBufferObject(contextID);
    const bool isResized = binding.buffer.bytes != binding.bytes;
    const bool isModified = std::exchange(binding.modifiedCount, data.getModifiedCount()) != data.getModifiedCount();
    // When a neighbour comes or goes, OSG uploads the array again though nobody has changed it.
    Bytes kept(object.isDirty() && binding.object == &object && !isResized && !isModified ? binding.bytes : 0);
    if (!kept.empty())
        gl::download(binding.buffer, kept.data());
    if (isResized ||
        (object.isDirty() && data.getBufferObject()->computeRequiredBufferSize() > object.getProfile()._size)) {
        binding.link.reset(); // The upload may replace the storage.
        object.dirty();
    }
    compiledObjectOf(data, contextID);
    if (!kept.empty())
        gl::upload(binding.buffer, kept.data());
    const GlBuffer now{object.getGLObjectID(), binding.bytes, {&object, object.getProfile()._size}};
    if (std::exchange(binding.buffer, now).storage != now.storage)
        binding.link.reset();
    binding.object = &object;
}

bool BufferTable::refresh(unsigned contextID)
{
    bool changed = false;
    for (auto& [name, binding] : _bindings)
        if (binding.data.valid() && binding.bytes > 0) {
            const bool wasLinked = binding.link != nullptr;
            refresh(name, binding, contextID);
            changed = changed || (wasLinked && !binding.link);
        }
    return changed;
}

std::vector<ResourceId> BufferTable::connect(Transport& transport, const Program& program, const Plan& plan)
{
    std::vector<ResourceId> fresh;
    for (auto& [name, binding] : _bindings) {
        const Resource& resource = program[program.find(name)->resource()];
        if (!plan.placements[resource.id].inBuffer) {
            binding.link.reset();
            continue;
        }
        if (resource.isDrawn || binding.data->asPrimitiveSet() != nullptr)
            gl::GuardedDraw::require();
        if (!binding.data && (!binding.own || binding.buffer.bytes != resource.bytes())) {
            binding.link.reset();
            binding.own.emplace(patternsIn(resource.bytes()) * sizeof(PixelBits), gl::Buffer::Place::Device);
            binding.buffer = {binding.own->name(), resource.bytes(), {&binding, 0}};
        }
        if (binding.link)
            continue;
        binding.link = transport.link(binding.buffer);
        if (resource.isImported())
            fresh.push_back(resource.id);
    }
    return fresh;
}

void BufferTable::disconnect()
{
    for (auto& each : _bindings)
        each.second.link.reset();
}

Link* BufferTable::linkOf(const Resource& buffer) const
{
    const auto found = _bindings.find(buffer.name);
    return found != _bindings.end() ? found->second.link.get() : nullptr;
}

GLuint BufferTable::nameOf(const Resource& buffer) const
{
    return linkOf(buffer) != nullptr ? _bindings.at(buffer.name).buffer.name : 0;
}

} // namespace osgCuda::detail
