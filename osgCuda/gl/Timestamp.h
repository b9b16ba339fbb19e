#pragma once

#include "gl/Gl.h"

namespace osgCuda::detail::gl {

/// The GPU's clock at a point among the commands.
class Timestamp
{
public:
    Timestamp();
    Timestamp(const Timestamp&) = delete;
    Timestamp& operator=(const Timestamp&) = delete;
    ~Timestamp();

    void record() const;
    /// Nothing until the GPU has come there.
    std::optional<GLuint64> nanoseconds() const;

private:
    const void* _context = currentContext(); ///< Contexts share no queries.
    GLuint _name = 0;
    Tally _tally;
};

} // namespace osgCuda::detail::gl
