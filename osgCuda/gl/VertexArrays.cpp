#include "gl/Glew.h"

#include "gl/VertexArrays.h"

namespace osgCuda::detail::gl {

VertexArrays::VertexArrays(float pointSize) : _previous(static_cast<GLuint>(integer(GL_VERTEX_ARRAY_BINDING)))
{
    glGenVertexArrays(1, &_own);
    glBindVertexArray(_own);
    glGetFloatv(GL_POINT_SIZE, &_pointSize);
    glPointSize(pointSize);
}

VertexArrays::~VertexArrays()
{
    glPointSize(_pointSize);
    glBindVertexArray(_previous);
    glDeleteVertexArrays(1, &_own);
}

void VertexArrays::set(Attribute attribute, std::optional<GLuint> location, GLuint buffer, const Type& type)
{
    const Binding binding(GL_ARRAY_BUFFER, buffer);
    const auto size = static_cast<GLint>(std::min(type.lanes, attribute == Position || attribute == Normal ? 3U : 4U));
    const GLenum number = type.scalar == Scalar::Float ? GL_FLOAT : GL_UNSIGNED_BYTE;
    const auto stride = static_cast<GLsizei>(type.bytes);
    if (location) {
        glVertexAttribPointer(*location, size, number, GL_TRUE, stride, nullptr);
        return glEnableVertexAttribArray(*location);
    }
    if (attribute == TextureCoordinate) {
        const auto unit = static_cast<GLenum>(integer(GL_CLIENT_ACTIVE_TEXTURE));
        glClientActiveTexture(GL_TEXTURE0);
        glTexCoordPointer(size, number, stride, nullptr);
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
        return glClientActiveTexture(unit);
    }
    if (attribute == Normal)
        glNormalPointer(number, stride, nullptr);
    else
        (attribute == Position ? glVertexPointer : glColorPointer)(size, number, stride, nullptr);
    glEnableClientState(attribute == Position ? GL_VERTEX_ARRAY
                        : attribute == Colour ? GL_COLOR_ARRAY
                                              : GL_NORMAL_ARRAY);
}

bool isPerInstance(GLuint location)
{
    GLint divisor = 0;
    glGetVertexAttribiv(location, GL_VERTEX_ATTRIB_ARRAY_DIVISOR, &divisor);
    return divisor != 0;
}

} // namespace osgCuda::detail::gl
