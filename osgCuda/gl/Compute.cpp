#include "gl/Glew.h"

#include "gl/Compute.h"

#include "gl/Formats.h"

namespace osgCuda::detail::gl {

ComputeProgram::ComputeProgram(const std::string& code)
    : _shader(glCreateShader(GL_COMPUTE_SHADER)),
      _compilesApart(extensions().count("GL_KHR_parallel_shader_compile") > 0)
{
    const char* source = code.c_str();
    glShaderSource(_shader, 1, &source, nullptr);
    glCompileShader(_shader);
    glAttachShader(name(), _shader);
    glLinkProgram(name());
    glDeleteShader(_shader);
}

bool ComputeProgram::isCompiling() const
{
    GLint done = GL_TRUE;
    if (_compilesApart)
        glGetProgramiv(name(), GL_COMPLETION_STATUS_KHR, &done);
    return done == GL_FALSE;
}

std::optional<std::string> ComputeProgram::error() const
{
    GLint linked = GL_FALSE;
    GLint compiled = GL_FALSE;
    glGetProgramiv(name(), GL_LINK_STATUS, &linked);
    if (linked != GL_FALSE)
        return std::nullopt;
    glGetShaderiv(_shader, GL_COMPILE_STATUS, &compiled);
    std::array<char, 1024> log{};
    if (compiled == GL_FALSE)
        glGetShaderInfoLog(_shader, log.size(), nullptr, log.data());
    else
        glGetProgramInfoLog(name(), log.size(), nullptr, log.data());
    return log.data();
}

PlainSampler::PlainSampler()
{
    glSamplerParameteri(name(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(name(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glSamplerParameteri(name(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(name(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the counts tell how much of each array is set.
Dispatch::Dispatch(const ComputeProgram& program)
    : _program(static_cast<GLuint>(integer(GL_CURRENT_PROGRAM))),
      _activeUnit(static_cast<GLenum>(integer(GL_ACTIVE_TEXTURE))),
      _storageBuffer(static_cast<GLuint>(integer(GL_SHADER_STORAGE_BUFFER_BINDING)))
{
    glUseProgram(program.name());
}

Dispatch::~Dispatch()
{
    for (GLuint i = 0; i < _textureCount; ++i) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(_textures[i].target, _textures[i].texture);
        glBindSampler(i, _textures[i].sampler);
    }
    for (GLuint i = 0; i < _imageCount; ++i) {
        const auto [name, level, layered, layer, access, format] = _images[i];
        glBindImageTexture(i, static_cast<GLuint>(name), level, static_cast<GLboolean>(layered), layer,
                           static_cast<GLenum>(access), static_cast<GLenum>(format));
    }
    for (GLuint i = 0; i < _bufferCount; ++i)
        if (const auto [name, start, size] = _buffers[i]; size > 0 && name != 0)
            glBindBufferRange(GL_SHADER_STORAGE_BUFFER, i, static_cast<GLuint>(name), start, size);
        else
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, static_cast<GLuint>(name));
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, _storageBuffer);
    glActiveTexture(_activeUnit);
    glUseProgram(_program);
}

void Dispatch::addTexture(const GlImage& image, const PlainSampler& sampler)
{
    glActiveTexture(GL_TEXTURE0 + _textureCount);
    _textures.at(_textureCount) = {image.target, boundTo(image.target),
                                   static_cast<GLuint>(integer(GL_SAMPLER_BINDING))};
    glBindTexture(image.target, image.name);
    glBindSampler(_textureCount++, sampler.name());
}

void Dispatch::addImage(const GlImage& image, GLenum format)
{
    GLint* saved = _images.at(_imageCount).data();
    for (const GLenum query : {GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_LEVEL, GL_IMAGE_BINDING_LAYERED,
                               GL_IMAGE_BINDING_LAYER, GL_IMAGE_BINDING_ACCESS, GL_IMAGE_BINDING_FORMAT})
        glGetIntegeri_v(query, _imageCount, saved++);
    glBindImageTexture(_imageCount++, image.name, 0, image.shape.isFlat() ? GL_FALSE : GL_TRUE,
                       std::max(image.layer, 0), GL_READ_WRITE, format);
}

void Dispatch::addRawImage(const GlImage& image)
{
    addImage(image, internalFormatOf(rawFormatOf(image.shape.format)));
}

void Dispatch::addBuffer(GLuint buffer)
{
    GLint64* saved = _buffers.at(_bufferCount).data();
    for (const GLenum query :
         {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE})
        glGetInteger64i_v(query, _bufferCount, saved++);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, _bufferCount++, buffer);
}

void Dispatch::setUniforms(const Row* rows, std::size_t count)
{
    glUniform4uiv(0, static_cast<GLsizei>(count), rows->data());
}

void Dispatch::run(GLuint x, GLuint y, GLuint z)
{
    glDispatchCompute(x, y, z);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                    GL_SHADER_STORAGE_BARRIER_BIT);
}

} // namespace osgCuda::detail::gl
