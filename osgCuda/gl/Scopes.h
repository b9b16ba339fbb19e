#pragma once

#include "gl/Gl.h"

#include <optional>
#include <vector>

namespace osgCuda::detail::gl {

/// Turns capabilities on and off for a scope.
class Switches
{
public:
    using List = std::vector<std::pair<GLenum, bool>>;

    explicit Switches(const List& wanted);
    Switches(const Switches&) = delete;
    Switches& operator=(const Switches&) = delete;
    ~Switches();

private:
    List _previous; ///< Of those that changed.
};

/// Tightly packed and unscaled pixel transfers in both directions, to and from `buffer` or, for 0, host memory.
class PackedTransfers
{
public:
    explicit PackedTransfers(GLuint buffer = 0);
    PackedTransfers(const PackedTransfers&) = delete;
    PackedTransfers& operator=(const PackedTransfers&) = delete;
    ~PackedTransfers();

private:
    Binding _pack;
    Binding _unpack;
    // Of those that changed.
    std::vector<std::pair<GLenum, GLint>> _store;
    std::vector<std::pair<GLenum, GLfloat>> _transfer;
};

/// For a scope, lets compute shaders see level 0 of a texture as it is stored, and store to it. Needs GL 4.3.
class PlainTexture
{
public:
    explicit PlainTexture(const GlImage& image);
    PlainTexture(const PlainTexture&) = delete;
    PlainTexture& operator=(const PlainTexture&) = delete;
    ~PlainTexture();

private:
    using Value = std::array<GLint, 4>;

    Value get(GLenum name) const;
    void set(GLenum name, const Value& value);

    GLenum _target;
    GLuint _texture;
    std::array<std::pair<GLenum, Value>, 5> _previous{}; ///< Of the parameters that changed.
    std::size_t _changes = 0;
};

/// For a triangle that covers the viewport and reads texture units 0 to 2: sets aside all that would drop, move or
/// change its fragments, but for the tests and the blending. Only the first draw buffer is written.
class PlainDraw
{
public:
    PlainDraw();
    PlainDraw(const PlainDraw&) = delete;
    PlainDraw& operator=(const PlainDraw&) = delete;
    ~PlainDraw();

private:
    Switches _switches;
    std::array<GLuint, 3> _samplers{};
    std::vector<std::array<GLboolean, 4>> _masks; ///< From the second draw buffer on.
    std::optional<GLenum> _flippedDepthMode;      ///< Of a clip control that has its origin at the top.
};

} // namespace osgCuda::detail::gl
