#include "gl/Glew.h"

#include "gl/Buffer.h"

#include "base/Errors.h"

namespace osgCuda::detail::gl {

Buffer::Buffer(std::size_t bytes, Place place) : _object(Object::Kind::Buffer), _name(_object->name())
{
    constexpr GLbitfield shared = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    const Binding binding(GL_PIXEL_PACK_BUFFER, name());
    const auto size = static_cast<GLsizeiptr>(bytes);
    glBufferStorage(GL_PIXEL_PACK_BUFFER, size, nullptr,
                    GL_DYNAMIC_STORAGE_BIT | (place == Place::Host ? shared | GL_CLIENT_STORAGE_BIT : 0));
    GLint64 granted = 0;
    glGetNamedBufferParameteri64v(name(), GL_BUFFER_SIZE, &granted);
    if (place == Place::Host && granted == size)
        _mapped = glMapNamedBufferRange(name(), 0, size, shared);
    if (granted != size || (place == Place::Host && _mapped == nullptr)) {
        clearError();
        fail("out of memory: cannot allocate {} bytes", bytes);
    }
}

void Buffer::write(std::size_t offset, std::size_t bytes, const void* from) const
{
    glNamedBufferSubData(name(), static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes), from);
}

void Buffer::fill(std::size_t offset, std::size_t bytes, const PixelBits& pattern) const
{
    glClearNamedBufferSubData(name(), GL_RGBA32UI, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes),
                              GL_RGBA_INTEGER, GL_UNSIGNED_INT, &pattern);
}

void Buffer::copy(std::size_t offset, std::size_t bytes, const Buffer& from, std::size_t fromOffset) const
{
    glCopyNamedBufferSubData(from.name(), name(), static_cast<GLintptr>(fromOffset), static_cast<GLintptr>(offset),
                             static_cast<GLsizeiptr>(bytes));
}

void download(const GlBuffer& buffer, void* to)
{
    const Binding binding(GL_ARRAY_BUFFER, buffer.name);
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(buffer.bytes), to);
}

void upload(const GlBuffer& buffer, const void* from)
{
    const Binding binding(GL_ARRAY_BUFFER, buffer.name);
    glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(buffer.bytes), from);
}

void followDraws()
{
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void showToDraws()
{
    glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT | GL_COMMAND_BARRIER_BIT);
}

} // namespace osgCuda::detail::gl
