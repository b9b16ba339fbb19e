#include "gl/RawCopy.h"

#include "base/Errors.h"
#include "gl/Formats.h"

namespace osgCuda::detail::gl {
namespace {

constexpr const char* rawCopyCode = R"(
layout(local_size_x = 32, local_size_y = 8) in;
layout(location = 0) uniform uvec4 size;
layout(binding = 0, FORMAT) uniform uimage2D image;
layout(std430, binding = 0) buffer Rows { UNIT units[]; };
const uint perUnit = BYTES < 4 ? 4 / BYTES : 1;

void move(uvec2 p) {
    uint i = p.y * size.x + p.x;
#if TO_IMAGE
    imageStore(image, ivec2(p), (units[i / perUnit] >> i % perUnit * 8 * BYTES & ~0u >> 32 - 32 / perUnit).WIDEN);
#else
    if (i % perUnit != 0)
        return;
    UNIT unit = UNIT(imageLoad(image, ivec2(p)));
    for (uint j = 1; j < perUnit && i + j < size.x * size.y; ++j)
        unit |= imageLoad(image, ivec2((i + j) % size.x, (i + j) / size.x)).x << j * 8 * BYTES;
    units[i / perUnit] = unit;
#endif
}

void main() {
    for (uint row = 0; row < 4; ++row) {
        uvec2 p = uvec2(gl_GlobalInvocationID.x, gl_GlobalInvocationID.y * 4 + row);
        if (all(lessThan(p, size.xy)))
            move(p);
    }
}
)";

} // namespace

void RawCopy::run(Way way, const GlImage& image, const Buffer& buffer)
{
    const int bytes = pixelBytes(image.shape.format);
    if (_programs.count({way, bytes}) == 0) {
        const std::string macros = fmt::format("#version 450\n#define TO_IMAGE {:d}\n#define BYTES {}\n#define FORMAT "
                                               "{}\n#define UNIT {}\n#define WIDEN {}\n",
                                               way == Way::ToImage, bytes, formatName(rawFormatOf(image.shape.format)),
                                               bytes == 16  ? "uvec4"
                                               : bytes == 8 ? "uvec2"
                                                            : "uint",
                                               bytes == 16  ? "xyzw"
                                               : bytes == 8 ? "xyxy"
                                                            : "xxxx");
        if (const auto error = _programs.try_emplace({way, bytes}, macros + rawCopyCode).first->second.error()) {
            _programs.erase({way, bytes});
            fail("GL refuses the shader that copies an image: {}", *error);
        }
    }
    const Dispatch::Row size{static_cast<GLuint>(image.shape.width), static_cast<GLuint>(image.shape.height)};
    Dispatch dispatch(_programs.at({way, bytes}));
    dispatch.addRawImage(image);
    dispatch.addBuffer(buffer.name());
    Dispatch::setUniforms(&size, 1);
    Dispatch::run((size[0] + 31) / 32, (size[1] + 31) / 32, 1);
}

} // namespace osgCuda::detail::gl
