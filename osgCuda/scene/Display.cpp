#include "scene/Display.h"

#include "base/Errors.h"
#include "gl/Formats.h"

#include <osg/BlendFunc>
#include <osg/PolygonMode>

namespace osgCuda::detail {
namespace {

// What is above the node, such as osgviewer's wireframe key, is meant for the children.
constexpr unsigned on = osg::StateAttribute::ON | osg::StateAttribute::PROTECTED;
constexpr unsigned off = osg::StateAttribute::OFF | osg::StateAttribute::PROTECTED;

constexpr const char* vertexShader = R"(#version 330
layout(location = 0) in vec2 corner;
out vec2 place;
void main()
{
    place = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
})";

// Integers show as the byte that they are, which suits counts and labels. A result of another size is stretched.
constexpr const char* fragmentShader = R"(
uniform SAMPLER osgCuda_image;
uniform sampler2D osgCuda_depth;
uniform bool osgCuda_grey;
uniform bool osgCuda_opaque;
in vec2 place;
out vec4 colour;
vec4 at(ivec2 p) { return vec4(texelFetch(osgCuda_image, clamp(p, ivec2(0), textureSize(osgCuda_image, 0) - 1), 0)) / SCALE; }
void main()
{
    ivec2 size = textureSize(osgCuda_image, 0);
    vec2 p = place * vec2(size) - 0.5;
    ivec2 low = ivec2(floor(p));
    vec2 t = fract(p);
    vec4 value = size == textureSize(osgCuda_depth, 0) ? at(ivec2(p + 0.5))
        : mix(mix(at(low), at(low + ivec2(1, 0)), t.x), mix(at(low + ivec2(0, 1)), at(low + 1), t.x), t.y);
    colour = vec4(osgCuda_grey ? value.rrr : value.rgb, osgCuda_opaque ? 1.0 : value.a);
    gl_FragDepth = texture(osgCuda_depth, place).r;
})";

osg::ref_ptr<osg::Program> makeShaders(Format format)
{
    osg::ref_ptr<osg::Program> program = new osg::Program;
    program->addShader(new osg::Shader(osg::Shader::VERTEX, vertexShader));
    program->addShader(new osg::Shader(osg::Shader::FRAGMENT,
                                       fmt::format("#version 330\n#define SAMPLER {}sampler2D\n#define SCALE {}{}",
                                                   gl::typePrefix(format), isInteger(format.element) ? "255.0" : "1.0",
                                                   fragmentShader)));
    return program;
}

/// Generic array 0 overrules the fixed one, which drawables with GL code of their own, such as light points, rely on.
struct LeaveNoArray : osg::Drawable::DrawCallback
{
    void drawImplementation(osg::RenderInfo& info, const osg::Drawable* drawable) const override
    {
        drawable->drawImplementation(info);
        if (!info.getState()->useVertexArrayObject(drawable->getUseVertexArrayObject()))
            info.getState()->disableVertexAttribPointer(0);
    }
};

} // namespace

Display::Display(std::shared_ptr<const SceneTarget> target)
    : _target(std::move(target)), _triangle(new osg::Geometry), _state(new osg::StateSet),
      _grey(new osg::Uniform("osgCuda_grey", false)), _opaque(new osg::Uniform("osgCuda_opaque", true))
{
    const std::array<osg::Vec2, 3> corners{osg::Vec2(0, 0), osg::Vec2(2, 0), osg::Vec2(0, 2)};
    _triangle->setUseDisplayList(false);
    _triangle->setUseVertexBufferObjects(true);
    _triangle->setVertexAttribArray(0, new osg::Vec2Array(3, corners.data()), osg::Array::BIND_PER_VERTEX);
    _triangle->addPrimitiveSet(new osg::DrawArrays(GL_TRIANGLES, 0, 3));
    _triangle->setDrawCallback(new LeaveNoArray);

    _state->setTextureAttribute(1, _target->depthStencil, on);
    _state->addUniform(new osg::Uniform("osgCuda_image", 0));
    _state->addUniform(new osg::Uniform("osgCuda_depth", 1));
    _state->addUniform(_grey);
    _state->addUniform(_opaque);
    _state->setAttribute(_depth, on);
    _state->setAttribute(new osg::PolygonMode, on);
    _state->setAttribute(new osg::BlendFunc, on);
    for (const GLenum mode : {GL_CULL_FACE, GL_COLOR_LOGIC_OP})
        _state->setMode(mode, off);
    for (GLenum plane = GL_CLIP_DISTANCE0; plane <= GL_CLIP_DISTANCE7; ++plane)
        _state->setMode(plane, off);
}

void Display::cull(osgUtil::CullVisitor& visitor, const InheritedRenderState& around, bool blend)
{
    if (_blends != blend) {
        _opaque->set(!blend);
        _state->setMode(GL_BLEND, blend ? on : off);
        // Blended, it comes after what is opaque; opaque, before what is blended over it.
        _state->setRenderBinDetails(blend ? 9 : 0, "RenderBin");
        _blends = blend;
    }
    // Opaque and untested, the result would wipe out its siblings. That is meant only on a HUD, over older depth.
    _state->setMode(GL_DEPTH_TEST, around.depthTestOff && (blend || !around.clearsDepth) ? off : on);
    _state->setMode(GL_STENCIL_TEST, around.masked ? on : off);
    _depth->setFunction(around.reversedDepth ? osg::Depth::GEQUAL : osg::Depth::LEQUAL);
    // Past the usual cull, which would count the triangle into near and far.
    visitor.pushStateSet(_state);
    visitor.addDrawableAndDepth(_triangle, visitor.getModelViewMatrix(), 0);
    visitor.popStateSet();
}

void Display::show(std::optional<Format> format)
{
    const std::pair shown(format.has_value(), format.value_or(_target->format));
    if (_shown == shown)
        return;
    if (!_shown && (gl::integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0)
        _triangle->setUseVertexArrayObject(true);
    else if (!_shown)
        _state->setMode(GL_POLYGON_STIPPLE, off);
    _state->setTextureAttribute(0, format ? _target->images->at(displayBinding).texture.get() : _target->colour.get(),
                                on);
    _state->setAttribute(makeShaders(shown.second), on);
    _grey->set(shown.second.layout == Layout::R);
    _shown = shown;
}

} // namespace osgCuda::detail
