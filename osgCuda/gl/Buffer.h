#pragma once

#include "gl/Gl.h"

namespace osgCuda::detail::gl {

/// A buffer object of a fixed size. Needs GL 4.5.
class Buffer
{
public:
    enum class Place { Device, Host };

    /// Throws Error.
    Buffer(std::size_t bytes, Place place);

    GLuint name() const { return _object.name(); }
    /// Of one on the host. Any thread may read there while it lives, and sees what GL has finished.
    void* mapped() const { return _mapped; }

    void write(std::size_t offset, std::size_t bytes, const void* from) const;
    /// Whole patterns.
    void fill(std::size_t offset, std::size_t bytes, const PixelBits& pattern) const;
    void copy(std::size_t offset, std::size_t bytes, const Buffer& from, std::size_t fromOffset) const;

private:
    Object _object{Object::Kind::Buffer};
    void* _mapped = nullptr;
};

} // namespace osgCuda::detail::gl
