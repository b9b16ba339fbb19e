

#include "gl/CopyShader.h"

#include "base/Errors.h"
#include "gl/Formats.h"
#include "gl/Scopes.h"

namespace osgCuda::detail::gl {
namespace {

constexpr int groupWidth = 32;
constexpr int groupHeight = 8;
// One pixel each would make starting the groups cost more than the copy.
constexpr int rowsPerThread = 4;

/// The sampler's type, and the expression that reads pixel p.
std::pair<const char*, std::string> fetchOf(const GlImage& image)
{
    // Cube maps have no texelFetch. These directions hit the centre of a face's pixel, with c in -1..1.
    constexpr std::array<const char*, 6> faces{"1, -c.y, -c.x", "-1, -c.y, c.x", "c.x, 1, c.y",
                                               "c.x, -1, -c.y", "c.x, -c.y, 1",  "-c.x, -c.y, -1"};
    switch (image.target) {
    case GL_TEXTURE_RECTANGLE: return {"sampler2DRect", "texelFetch(source, p)"};
    case GL_TEXTURE_2D_ARRAY:
        return {"sampler2DArray", fmt::format("texelFetch(source, ivec3(p, {}), 0)", image.layer)};
    case GL_TEXTURE_CUBE_MAP:
        return {"samplerCube",
                fmt::format("textureLod(source, vec3({}), 0)", faces.at(static_cast<std::size_t>(image.layer)))};
    default: return {"sampler2D", "texelFetch(source, p, 0)"};
    }
}

/// From what the sampler gives as v, to what the target stores.
std::string conversionOf(Format from, Format to)
{
    std::string code;
    if (from.element == Element::Srgb8)
        code +=
            "v.rgb = mix(1.055 * pow(v.rgb, vec3(1 / 2.4)) - 0.055, v.rgb * 12.92, lessThan(v.rgb, vec3(0.0031308)));";
    if (from.layout == Layout::Alpha || from.layout == Layout::LuminanceAlpha)
        code += from.layout == Layout::Alpha ? "v.r = v.a;" : "v.g = v.a;";
    // Signed normalized formats are staged as integers.
    const char* scale = elementBytes(from.element) == 1 ? "127.0" : "32767.0";
    if (isInteger(from.element) == isInteger(to.element))
        return code + "imageStore(target, p, v);";
    return code + (isInteger(to.element) ? fmt::format("imageStore(target, p, ivec4(round(v * {})));", scale)
                                         : fmt::format("imageStore(target, p, vec4(v) / {});", scale));
}

std::string shaderFor(const GlImage& from, const GlImage& to)
{
    const auto [sampler, fetch] = fetchOf(from);
    return fmt::format(
        "#version 430\nlayout(local_size_x = {}, local_size_y = {}) in;\nlayout(binding = 0) uniform {}{} "
        "source;\nlayout(binding = 0) writeonly uniform {}{} target;\nvoid main() {{ const ivec2 size = "
        "ivec2({}, {});\nfor (int row = 0; row < {}; ++row) {{\nivec2 p = ivec2(gl_GlobalInvocationID.x, "
        "gl_GlobalInvocationID.y * {} + row);\nif (p.x >= size.x || p.y >= size.y) return;\nvec2 c = "
        "(vec2(p) + 0.5) / vec2(size) * 2 - 1;\n{}vec4 v = {};\n{}}} }}\n",
        groupWidth, groupHeight, typePrefix(from.stored), sampler, typePrefix(to.stored),
        to.target == GL_TEXTURE_RECTANGLE ? "image2DRect" : "image2D", from.shape.width, from.shape.height,
        rowsPerThread, rowsPerThread, typePrefix(from.stored), fetch, conversionOf(from.stored, to.stored));
}

} // namespace

bool CopyShader::isAvailable()
{
    return version() >= 43;
}

bool CopyShader::canWrite(const GlImage& image)
{
    if (image.internalFormat == GL_RGB10_A2 || image.internalFormat == GL_R11F_G11F_B10F)
        return true;

    const auto [element, layout] = image.shape.format;
    return image.internalFormat == internalFormatOf(image.shape.format) && element != Element::Srgb8 &&
           (layout == Layout::R || layout == Layout::RG || layout == Layout::RGBA);
}

CopyShader::CopyShader(const GlImage& from, const GlImage& to) : _program(shaderFor(from, to))
{
    if (const std::optional<std::string> error = _program.error())
        fail("GL refuses the shader that stages a texture; OSGCUDA_STAGING=pbo avoids it. {}", *error);
}

void CopyShader::run(const GlImage& from, const GlImage& to) const
{
    const PlainTexture source(from);
    const PlainTexture target(to);
    Dispatch dispatch(_program);
    dispatch.addTexture(from, _sampler);
    dispatch.addImage(to, to.internalFormat);
    Dispatch::run(static_cast<GLuint>((from.shape.width + groupWidth - 1) / groupWidth),
                  static_cast<GLuint>((from.shape.height - 1) / (groupHeight * rowsPerThread) + 1), 1);
}

} // namespace osgCuda::detail::gl
