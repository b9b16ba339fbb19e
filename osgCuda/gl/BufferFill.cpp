#include "gl/BufferFill.h"

#include <algorithm>

namespace osgCuda::detail::gl {

BufferFill::BufferFill()
    : _program(R"(#version 450
        layout(local_size_x = 256) in;
        layout(location = 0) uniform uvec4 rows[2];
        layout(std430, binding = 0) writeonly buffer Target { uvec4 patterns[]; };
        void main() {
            for (uint i = gl_GlobalInvocationID.x; i < rows[1].x; i += 256u * gl_NumWorkGroups.x)
                patterns[i] = rows[0];
        })")
{
}

void BufferFill::run(const Buffer& buffer, std::size_t count, const PixelBits& pattern) const
{
    constexpr GLuint mostGroups = 8192;
    const std::array<Dispatch::Row, 2> rows{bitCast<Dispatch::Row>(pattern), Dispatch::Row{static_cast<GLuint>(count)}};
    Dispatch dispatch(_program);
    dispatch.addBuffer(buffer.name());
    Dispatch::setUniforms(rows.data(), rows.size());
    Dispatch::run(std::min((rows[1][0] + 255) / 256, mostGroups), 1, 1);
}

} // namespace osgCuda::detail::gl
