#include "gl/Glew.h"

#include "base/Errors.h"
#include "gl/Gl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glxew.h>

namespace osgCuda::detail::gl {
namespace {

thread_local int contextLost = 0;

struct BindingPoint
{
    GLenum query;
    void (*bind)(GLenum, GLuint);
};

BindingPoint bindingPoint(GLenum target)
{
    switch (target) {
    case GL_PIXEL_PACK_BUFFER: return {GL_PIXEL_PACK_BUFFER_BINDING, glBindBuffer};
    case GL_PIXEL_UNPACK_BUFFER: return {GL_PIXEL_UNPACK_BUFFER_BINDING, glBindBuffer};
    case GL_ARRAY_BUFFER: return {GL_ARRAY_BUFFER_BINDING, glBindBuffer};
    case GL_ELEMENT_ARRAY_BUFFER: return {GL_ELEMENT_ARRAY_BUFFER_BINDING, glBindBuffer};
    case GL_DRAW_INDIRECT_BUFFER: return {GL_DRAW_INDIRECT_BUFFER_BINDING, glBindBuffer};
    case GL_QUERY_BUFFER: return {GL_QUERY_BUFFER_BINDING, glBindBuffer};
    case GL_READ_FRAMEBUFFER: return {GL_READ_FRAMEBUFFER_BINDING, glBindFramebuffer};
    case GL_DRAW_FRAMEBUFFER: return {GL_DRAW_FRAMEBUFFER_BINDING, glBindFramebuffer};
    case GL_TEXTURE_1D: return {GL_TEXTURE_BINDING_1D, glBindTexture};
    case GL_TEXTURE_3D: return {GL_TEXTURE_BINDING_3D, glBindTexture};
    case GL_TEXTURE_RECTANGLE: return {GL_TEXTURE_BINDING_RECTANGLE, glBindTexture};
    case GL_TEXTURE_2D_ARRAY: return {GL_TEXTURE_BINDING_2D_ARRAY, glBindTexture};
    case GL_TEXTURE_CUBE_MAP: return {GL_TEXTURE_BINDING_CUBE_MAP, glBindTexture};
    case GL_TEXTURE_2D_MULTISAMPLE: return {GL_TEXTURE_BINDING_2D_MULTISAMPLE, glBindTexture};
    default: return {GL_TEXTURE_BINDING_2D, glBindTexture};
    }
}

} // namespace

GLint integer(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

bool isEnabled(GLenum capability)
{
    return glIsEnabled(capability) == GL_TRUE;
}

int version()
{
    return integer(GL_MAJOR_VERSION) * 10 + integer(GL_MINOR_VERSION);
}

bool isCoreProfile()
{
    return (integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0;
}

bool clipsZeroToOne()
{
    return version() >= 45 && integer(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE;
}

std::string string(GLenum name)
{
    const GLubyte* value = glGetString(name);
    return value != nullptr ? reinterpret_cast<const char*>(value) : "none";
}

std::set<std::string> extensions()
{
    std::set<std::string> names;
    for (GLint i = integer(GL_NUM_EXTENSIONS); i-- > 0;)
        names.emplace(reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, static_cast<GLuint>(i))));
    return names;
}

const void* currentContext()
{
    const void* egl = eglGetCurrentContext();
    return egl != nullptr ? egl : glXGetCurrentContext();
}

bool hasContext()
{
    return glGetString(GL_VERSION) != nullptr;
}

void loadFunctions()
{
    // libglvnd's entry points go to whichever context is current, so one table serves all, on GLX and EGL alike. For
    // the same reason every function is loaded, whatever this first context has.
    static const GLenum result = [] {
        glewExperimental = GL_TRUE;
        return glewInit();
    }();
    if (result != GLEW_OK && result != GLEW_ERROR_NO_GLX_DISPLAY) // With EGL, only the part for GLX fails.
        fail("GLEW does not start: {}", reinterpret_cast<const char*>(glewGetErrorString(result)));
}

std::array<GLint, 4> viewport()
{
    std::array<GLint, 4> area{};
    glGetIntegerv(GL_VIEWPORT, area.data());
    return area;
}

void clearError()
{
    glGetError();
}

void flush()
{
    glFlush();
}

void finish()
{
    glFinish();
}

Object::Object(Kind kind) : _kind(kind)
{
    switch (kind) {
    case Kind::Texture: glGenTextures(1, &_name); break;
    case Kind::Buffer: glGenBuffers(1, &_name); break;
    case Kind::Framebuffer: glGenFramebuffers(1, &_name); break;
    case Kind::Sampler: glGenSamplers(1, &_name); break;
    case Kind::Program: _name = glCreateProgram(); break;
    }
}

Object::~Object()
{
    if (isContextLost())
        return;
    switch (_kind) {
    case Kind::Texture: glDeleteTextures(1, &_name); break;
    case Kind::Buffer: glDeleteBuffers(1, &_name); break;
    case Kind::Framebuffer: glDeleteFramebuffers(1, &_name); break;
    case Kind::Sampler: glDeleteSamplers(1, &_name); break;
    case Kind::Program: glDeleteProgram(_name); break;
    }
}

ContextLost::ContextLost()
{
    ++contextLost;
}

ContextLost::~ContextLost()
{
    --contextLost;
}

bool isContextLost()
{
    return contextLost > 0;
}

GLuint boundTo(GLenum target)
{
    return static_cast<GLuint>(integer(bindingPoint(target).query));
}

Binding::Binding(GLenum target, GLuint name) : _target(target), _previous(boundTo(target))
{
    bindingPoint(target).bind(target, name);
}

Binding::~Binding()
{
    bindingPoint(_target).bind(_target, _previous);
}

GLenum levelTarget(const GlImage& image)
{
    return image.target == GL_TEXTURE_CUBE_MAP
               ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + static_cast<GLenum>(std::max(image.layer, 0))
               : image.target;
}

} // namespace osgCuda::detail::gl
