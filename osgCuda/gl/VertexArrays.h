#pragma once

#include "gl/Gl.h"
#include "model/Types.h"

#include <optional>

namespace osgCuda::detail::gl {

/// For a scope, a vertex array object and a point size in place of the application's.
class VertexArrays
{
public:
    enum Attribute { Position, Colour, Normal, TextureCoordinate };

    explicit VertexArrays(float pointSize);
    VertexArrays(const VertexArrays&) = delete;
    VertexArrays& operator=(const VertexArrays&) = delete;
    ~VertexArrays();

    /// Of floats or bytes. Positions and normals take three numbers at most. It goes to the fixed function's attribute,
    /// unless there is a `location`.
    static void set(Attribute attribute, std::optional<GLuint> location, GLuint buffer, const Type& type);

private:
    GLuint _own = 0;
    GLuint _previous;
    GLfloat _pointSize = 1;
};

/// Whether that generic attribute has a divisor.
bool isPerInstance(GLuint location);

} // namespace osgCuda::detail::gl
