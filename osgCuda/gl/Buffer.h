#pragma once

#include "gl/Gl.h"
#include "model/GlImage.h"

#include <optional>

namespace osgCuda::detail::gl {

/// A buffer object of a fixed size. Needs GL 4.5.
class Buffer
{
public:
    enum class Place { Device, Host };

    /// Throws Error.
    Buffer(std::size_t bytes, Place place);

    /// Somebody else's, which must outlive this.
    explicit Buffer(GLuint name) : _name(name) {}

    GLuint name() const { return _name; }
    /// Of one on the host. Any thread may read there while it lives, and sees what GL has finished.
    void* mapped() const { return _mapped; }

    void write(std::size_t offset, std::size_t bytes, const void* from) const;
    /// Whole patterns.
    void fill(std::size_t offset, std::size_t bytes, const PixelBits& pattern) const;
    void copy(std::size_t offset, std::size_t bytes, const Buffer& from, std::size_t fromOffset) const;

private:
    std::optional<Object> _object;
    GLuint _name;
    void* _mapped = nullptr;
};

// All of a buffer, to and from host memory, in any GL.
void download(const GlBuffer& buffer, void* to);
void upload(const GlBuffer& buffer, const void* from);

/// Lets draws see what compute shaders have written to buffers.
void showToDraws();
/// Keeps their later writes from overtaking what earlier draws read.
void followDraws();

} // namespace osgCuda::detail::gl
