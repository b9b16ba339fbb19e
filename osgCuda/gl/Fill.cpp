#include "gl/Fill.h"

#include <algorithm>

namespace osgCuda::detail::gl {

Fill::Fill()
    : _program(R"(#version 450
        layout(local_size_x = 256) in;
        layout(location = 0) uniform uvec4 rows[2];
        layout(std430, binding = 0) writeonly buffer Target { uvec4 patterns[]; };
        void main() {
            for (uint i = gl_GlobalInvocationID.x; i < rows[1].x; i += 256u * gl_NumWorkGroups.x)
                patterns[i] = rows[0];
        })"),
      _imageProgram(R"(#version 450
        layout(local_size_x = 32, local_size_y = 8) in;
        layout(location = 0) uniform uvec4 rows[2];
        layout(binding = 0) writeonly uniform uimage2D image;
        void main() {
            for (uint row = 0u; row < 4u; ++row) {
                uvec2 p = uvec2(gl_GlobalInvocationID.x, gl_GlobalInvocationID.y * 4u + row);
                if (all(lessThan(p, rows[1].xy)))
                    imageStore(image, ivec2(p), rows[0]);
            }
        })")
{
}

void Fill::run(const Buffer& buffer, std::size_t count, const PixelBits& pattern) const
{
    constexpr GLuint mostGroups = 8192;
    const std::array<Dispatch::Row, 2> rows{bitCast<Dispatch::Row>(pattern), Dispatch::Row{static_cast<GLuint>(count)}};
    Dispatch dispatch(_program);
    dispatch.addBuffer(buffer.name());
    Dispatch::setUniforms(rows.data(), rows.size());
    Dispatch::run(std::min((rows[1][0] + 255) / 256, mostGroups), 1, 1);
}

void Fill::run(const GlImage& image, const PixelBits& pattern) const
{
    std::array<Dispatch::Row, 2> rows{
        bitCast<Dispatch::Row>(pattern),
        Dispatch::Row{static_cast<GLuint>(image.shape.width), static_cast<GLuint>(image.shape.height)}};
    rows[0][0] = channelBits(pattern, std::min(pixelBytes(image.shape.format), 4), 0);
    Dispatch dispatch(_imageProgram);
    dispatch.addRawImage(image);
    Dispatch::setUniforms(rows.data(), rows.size());
    Dispatch::run((rows[1][0] + 31) / 32, (rows[1][1] + 31) / 32, 1);
}

} // namespace osgCuda::detail::gl
