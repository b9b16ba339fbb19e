#include "gl/Glew.h"

#include "gl/CopyShader.h"

#include "base/Errors.h"
#include "gl/Formats.h"

#include <vector>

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

/// Sets a parameter of the bound texture for a scope.
class Parameter
{
public:
    Parameter(GLenum target, GLenum name, const std::array<GLint, 4>& value) : _target(target), _name(name)
    {
        glGetTexParameteriv(target, name, _previous.data());
        _changed = _previous != value;
        if (_changed)
            glTexParameteriv(target, name, value.data());
    }

    Parameter(const Parameter&) = delete;
    Parameter& operator=(const Parameter&) = delete;

    ~Parameter()
    {
        if (_changed)
            glTexParameteriv(_target, _name, _previous.data());
    }

private:
    GLenum _target;
    GLenum _name;
    std::array<GLint, 4> _previous{};
    bool _changed;
};

GLint imageUnit(GLenum name)
{
    GLint value = 0;
    glGetIntegeri_v(name, 0, &value);
    return value;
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
    // Stores to an incomplete texture vanish, and OSG's default filters leave integer textures incomplete.
    const auto [element, layout] = image.shape.format;
    return image.internalFormat == internalFormatOf(image.shape.format) && !isInteger(element) &&
           element != Element::Srgb8 && (layout == Layout::R || layout == Layout::RG || layout == Layout::RGBA);
}

CopyShader::CopyShader(const GlImage& from, const GlImage& to)
{
    const auto [sampler, fetch] = fetchOf(from);
    const std::string code =
        fmt::format("#version 430\nlayout(local_size_x = {}, local_size_y = {}) in;\nlayout(location = 0) uniform {}{} "
                    "source;\nlayout(binding = 0) writeonly uniform {}{} target;\nvoid main() {{ const ivec2 size = "
                    "ivec2({}, {});\nfor (int row = 0; row < {}; ++row) {{\nivec2 p = ivec2(gl_GlobalInvocationID.x, "
                    "gl_GlobalInvocationID.y * {} + row);\nif (p.x >= size.x || p.y >= size.y) return;\nvec2 c = "
                    "(vec2(p) + 0.5) / vec2(size) * 2 - 1;\n{}vec4 v = {};\n{}}} }}\n",
                    groupWidth, groupHeight, typePrefix(from.stored), sampler, typePrefix(to.stored),
                    to.target == GL_TEXTURE_RECTANGLE ? "image2DRect" : "image2D", from.shape.width, from.shape.height,
                    rowsPerThread, rowsPerThread, typePrefix(from.stored), fetch, conversionOf(from.stored, to.stored));

    const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    const char* source = code.c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    std::array<char, 1024> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(_program.name(), shader);
    glLinkProgram(_program.name());
    glDeleteShader(shader);
    GLint linked = GL_FALSE;
    glGetProgramiv(_program.name(), GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE)
        fail("GL refuses the shader that stages a texture; OSGCUDA_STAGING=pbo avoids it. {}", log.data());

    // Our own sampler makes any texture complete, and turns depth comparison off.
    glSamplerParameteri(_sampler.name(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(_sampler.name(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glSamplerParameteri(_sampler.name(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(_sampler.name(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void CopyShader::run(const GlImage& from, const GlImage& to) const
{
    const auto unit = static_cast<GLuint>(integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0);
    const auto program = static_cast<GLuint>(integer(GL_CURRENT_PROGRAM));
    const auto sampler = static_cast<GLuint>(integer(GL_SAMPLER_BINDING));
    const std::array<GLint, 6> image{imageUnit(GL_IMAGE_BINDING_NAME),    imageUnit(GL_IMAGE_BINDING_LEVEL),
                                     imageUnit(GL_IMAGE_BINDING_LAYERED), imageUnit(GL_IMAGE_BINDING_LAYER),
                                     imageUnit(GL_IMAGE_BINDING_ACCESS),  imageUnit(GL_IMAGE_BINDING_FORMAT)};

    const Binding binding(from.target, from.name);
    // Kernels see the stored channels, staged or not.
    const Parameter swizzle(from.target, GL_TEXTURE_SWIZZLE_RGBA, {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA});
    std::optional<Parameter> plane;
    if (from.aspect != Aspect::Colour)
        plane.emplace(from.target, GL_DEPTH_STENCIL_TEXTURE_MODE,
                      std::array<GLint, 4>{from.aspect == Aspect::Depth ? GL_DEPTH_COMPONENT : GL_STENCIL_INDEX});

    glUseProgram(_program.name());
    glUniform1i(0, static_cast<GLint>(unit));
    glBindSampler(unit, _sampler.name());
    glBindImageTexture(0, to.name, 0, GL_FALSE, to.layer, GL_WRITE_ONLY, to.internalFormat);
    glDispatchCompute(static_cast<GLuint>((from.shape.width + groupWidth - 1) / groupWidth),
                      static_cast<GLuint>((from.shape.height - 1) / (groupHeight * rowsPerThread) + 1), 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);

    glBindImageTexture(0, static_cast<GLuint>(image[0]), image[1], static_cast<GLboolean>(image[2]), image[3],
                       static_cast<GLenum>(image[4]), static_cast<GLenum>(image[5]));
    glBindSampler(unit, sampler);
    glUseProgram(program);
}

} // namespace osgCuda::detail::gl
