#include "gl/Glew.h"

#include "base/Errors.h"
#include "gl/Gl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glxew.h>

namespace osgCuda::detail::gl {
namespace {

thread_local int contextLost = 0;

constexpr std::array<GLenum, 14> pixelStoreNames{
    GL_PACK_ALIGNMENT,   GL_UNPACK_ALIGNMENT,   GL_PACK_ROW_LENGTH,    GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,
    GL_UNPACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,   GL_UNPACK_SKIP_PIXELS, GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT,
    GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES, GL_PACK_SWAP_BYTES,    GL_UNPACK_SWAP_BYTES};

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
    case GL_READ_FRAMEBUFFER: return {GL_READ_FRAMEBUFFER_BINDING, glBindFramebuffer};
    case GL_DRAW_FRAMEBUFFER: return {GL_DRAW_FRAMEBUFFER_BINDING, glBindFramebuffer};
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

std::string string(GLenum name)
{
    const GLubyte* value = glGetString(name);
    return value != nullptr ? reinterpret_cast<const char*>(value) : "none";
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
    if (contextLost > 0)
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

Binding::Binding(GLenum target, GLuint name)
    : _target(target), _previous(static_cast<GLuint>(integer(bindingPoint(target).query)))
{
    bindingPoint(target).bind(target, name);
}

Binding::~Binding()
{
    bindingPoint(_target).bind(_target, _previous);
}

PackedTransfers::PackedTransfers(GLuint buffer)
    : _pack(GL_PIXEL_PACK_BUFFER, buffer), _unpack(GL_PIXEL_UNPACK_BUFFER, buffer)
{
    for (std::size_t i = 0; i < pixelStoreNames.size(); ++i) {
        _previous.at(i) = integer(pixelStoreNames.at(i));
        glPixelStorei(pixelStoreNames.at(i), i < 2 ? 1 : 0);
    }
}

PackedTransfers::~PackedTransfers()
{
    for (std::size_t i = 0; i < pixelStoreNames.size(); ++i)
        glPixelStorei(pixelStoreNames.at(i), _previous.at(i));
}

GLenum levelTarget(const GlImage& image)
{
    return image.target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + static_cast<GLenum>(image.layer)
                                               : image.target;
}

void attach(GLenum framebuffer, GLenum attachment, const GlImage& image)
{
    if (image.target == GL_TEXTURE_2D_ARRAY)
        glFramebufferTextureLayer(framebuffer, attachment, image.name, 0, image.layer);
    else
        glFramebufferTexture2D(framebuffer, attachment, levelTarget(image), image.name, 0);
}

} // namespace osgCuda::detail::gl
