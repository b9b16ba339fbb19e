// Raw GL for a guest: owners of GL names, and scopes that leave the application's state as they found it. Going
// around osg::State and putting everything back keeps its cache true. All of gl/ needs a current context.
#pragma once

#include "base/Counters.h"
#include "model/GlImage.h"

#include <GL/gl.h>
#include <GL/glext.h>

#include <array>
#include <optional>
#include <set>

namespace osgCuda::detail::gl {

bool hasContext();
/// Comes before any GL newer than 1.1. Throws Error.
void loadFunctions();

std::array<GLint, 4> viewport();
void clearError();
void flush();
void finish();
GLint integer(GLenum name);
bool isEnabled(GLenum capability);
/// 45 for GL 4.5.
int version();
bool isCoreProfile();
/// Whether the depth that GL stores is z of the normalized device coordinates itself.
bool clipsZeroToOne();
std::string string(GLenum name);
std::set<std::string> extensions();
/// EGL's or GLX's handle of this thread's context, to tell it from others.
const void* currentContext();

/// Owns one GL name.
class Object
{
public:
    enum class Kind { Texture, Buffer, Framebuffer, Sampler, Program };

    explicit Object(Kind kind);
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object();

    GLuint name() const { return _name; }

private:
    Kind _kind;
    GLuint _name = 0;
    Tally _tally;
};

/// While one lives, Objects on this thread forget their names: their context is gone, and another may be current.
struct ContextLost
{
    ContextLost();
    ContextLost(const ContextLost&) = delete;
    ContextLost& operator=(const ContextLost&) = delete;
    ~ContextLost();
};

bool isContextLost();

/// The name that is bound to one of the targets of a Binding.
GLuint boundTo(GLenum target);

/// Binds a texture (on the active unit), buffer or framebuffer for a scope.
class Binding
{
public:
    Binding(GLenum target, GLuint name);
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

private:
    GLenum _target;
    GLuint _previous;
};

/// The target that names the image's level 0: for a cube map, the face.
GLenum levelTarget(const GlImage& image);

} // namespace osgCuda::detail::gl
