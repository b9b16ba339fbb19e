#include "gl/Glew.h"

#include "gl/Timestamp.h"

namespace osgCuda::detail::gl {

Timestamp::Timestamp()
{
    glGenQueries(1, &_name);
}

Timestamp::~Timestamp()
{
    if (!isContextLost() && _context == currentContext())
        glDeleteQueries(1, &_name);
}

void Timestamp::record() const
{
    glQueryCounter(_name, GL_TIMESTAMP);
}

std::optional<GLuint64> Timestamp::nanoseconds() const
{
    const Binding toHost(GL_QUERY_BUFFER, 0);
    GLuint64 value = GL_FALSE;
    glGetQueryObjectui64v(_name, GL_QUERY_RESULT_AVAILABLE, &value);
    if (value == GL_FALSE)
        return std::nullopt;
    glGetQueryObjectui64v(_name, GL_QUERY_RESULT, &value);
    return value;
}

} // namespace osgCuda::detail::gl
