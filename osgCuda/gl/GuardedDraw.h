#pragma once

#include "gl/Buffer.h"
#include "gl/Compute.h"

namespace osgCuda::detail::gl {

/// A draw whose count and indices only the GPU knows. Buffers are GL names, or 0.
struct Primitives
{
    GLenum mode = GL_POINTS;
    GLuint first = 0;    ///< The first vertex, or the first byte of the indices.
    GLuint count = 0;    ///< At most.
    GLuint vertices = 0; ///< That every array has.
    GLuint instances = 1;
    GLuint countBuffer = 0;    ///< Its first word may lower `count`,
    GLuint verticesBuffer = 0; ///< and this one's `vertices`.
    GLuint indexBuffer = 0;
    GLuint indexBytes = 0;
    GLuint columns = 0; ///< In place of indices: the vertices in a row of a grid of triangles.
};

/// Draws with the current vertex arrays, and reads none out of range: a compute shader first cuts the count, and drops
/// each primitive that has a bad index. The host waits for nothing.
class GuardedDraw
{
public:
    /// Throws Error if GL is too old for this.
    static void require();

    GuardedDraw();

    /// Throws Error.
    void draw(const Primitives& primitives);

private:
    ComputeProgram _program;
    std::optional<Buffer> _commands; ///< The indirect command, and then the indices.
    std::size_t _bytes = 0;
};

} // namespace osgCuda::detail::gl
