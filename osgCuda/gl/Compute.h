// Compute shaders. They need GL 4.3.
#pragma once

#include "gl/Gl.h"

#include <vector>

namespace osgCuda::detail::gl {

class ComputeProgram
{
public:
    /// A driver may go on compiling on its own threads.
    explicit ComputeProgram(const std::string& code);

    GLuint name() const { return _object.name(); }
    /// Whether error() would wait.
    bool isCompiling() const;
    /// The driver's words, if it refuses the code.
    std::optional<std::string> error() const;

private:
    Object _object{Object::Kind::Program};
    GLuint _shader; ///< It goes with the program.
    bool _compilesApart;
};

/// Makes any texture complete, and turns depth comparison off.
class PlainSampler
{
public:
    PlainSampler();
    GLuint name() const { return _object.name(); }

private:
    Object _object{Object::Kind::Sampler};
};

/// One use of a program. Each kind of resource is bound from binding 0 on, and the application's bindings come back at
/// the end of the scope.
class Dispatch
{
public:
    using Row = std::array<GLuint, 4>;

    explicit Dispatch(const ComputeProgram& program);
    Dispatch(const Dispatch&) = delete;
    Dispatch& operator=(const Dispatch&) = delete;
    ~Dispatch();

    void addTexture(const GlImage& image, const PlainSampler& sampler);
    void addImage(const GlImage& image, GLenum format);
    /// As unsigned integers that are a pixel's bits.
    void addRawImage(const GlImage& image);
    void addBuffer(GLuint buffer);

    /// The program's array of uvec4 at location 0.
    static void setUniforms(const Row* rows, std::size_t count);
    /// All later GL sees what it writes.
    static void run(GLuint x, GLuint y, GLuint z);

private:
    static constexpr std::size_t most = 64;

    struct TextureUnit
    {
        GLenum target;
        GLuint texture;
        GLuint sampler;
    };

    // These are not on the heap, since a frame should allocate nothing.
    std::array<TextureUnit, most> _textures;
    std::array<std::array<GLint, 6>, most> _images;
    std::array<std::array<GLint64, 3>, most> _buffers;
    GLuint _textureCount = 0;
    GLuint _imageCount = 0;
    GLuint _bufferCount = 0;
    GLuint _program;
    GLenum _activeUnit;
    GLuint _storageBuffer;
};

} // namespace osgCuda::detail::gl
