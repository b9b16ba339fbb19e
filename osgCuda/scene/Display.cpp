#include "scene/Display.h"

#include "base/Errors.h"
#include "gl/Formats.h"
#include "gl/Scopes.h"
#include "scene/Triangle.h"

#include <osg/BlendEquation>
#include <osg/BlendFunc>
#include <osg/PolygonMode>

namespace osgCuda::detail {
namespace {

// What is above the node, such as osgviewer's wireframe key, is meant for the children.
constexpr unsigned on = osg::StateAttribute::ON | osg::StateAttribute::PROTECTED;
constexpr unsigned off = osg::StateAttribute::OFF | osg::StateAttribute::PROTECTED;

// Integers show as the byte that they are, which suits counts and labels. A result of another size is stretched.
constexpr const char* fragmentShader = R"(
uniform SCENE_SAMPLER osgCuda_scene;
uniform DEPTH_SAMPLER osgCuda_depth;
uniform RESULT_SAMPLER osgCuda_result;
uniform ivec2 osgCuda_size;
uniform bool osgCuda_opaque;
in vec2 place;
out vec4 colour;
vec4 shown(vec4 value, bool grey) { return grey ? value.rrra : value; }
vec4 scene(ivec2 p, int i) { return shown(vec4(texelFetch(osgCuda_scene, p, i)) / SCENE_SCALE, SCENE_GREY); }
vec4 at(ivec2 p)
{
    ivec2 inside = clamp(p, ivec2(0), textureSize(osgCuda_result, 0) - 1);
    return shown(vec4(texelFetch(osgCuda_result, inside, 0)) / RESULT_SCALE, RESULT_GREY);
}
vec4 result(ivec2 pixel)
{
    ivec2 size = textureSize(osgCuda_result, 0);
    vec2 p = (vec2(pixel) + 0.5) / vec2(osgCuda_size) * vec2(size) - 0.5;
    ivec2 low = ivec2(floor(p));
    vec2 t = fract(p);
    return size == osgCuda_size ? at(pixel)
        : mix(mix(at(low), at(low + ivec2(1, 0)), t.x), mix(at(low + ivec2(0, 1)), at(low + 1), t.x), t.y);
}
void main()
{
    ivec2 pixel = min(ivec2(place * vec2(osgCuda_size)), osgCuda_size - 1);
    vec4 mean = vec4(0);
    bool edge = false;
    for (int i = 0; i < SAMPLES; ++i) {
        mean += scene(pixel, i) / float(SAMPLES);
        edge = edge || scene(pixel, i) != scene(pixel, 0);
    }
    colour = HAS_RESULT ? result(pixel) : mean;
#if PER_SAMPLE && defined(GL_ARB_sample_shading)
    // An edge's mean holds some of the background, which would be a halo on a sibling. Where the kernels have left
    // it as it was, the samples can stay apart.
    if (edge && all(lessThan(abs(colour.rgb - mean.rgb), vec3(1.0 / 255))))
        colour.rgb = scene(pixel, gl_SampleID).rgb;
    gl_FragDepth = texelFetch(osgCuda_depth, pixel, gl_SampleID).r;
#else
    gl_FragDepth = texelFetch(osgCuda_depth, pixel, 0).r;
#endif
    colour.a = osgCuda_opaque ? 1.0 : colour.a;
})";

std::string macrosFor(const char* image, Format format, const char* sampler)
{
    return fmt::format("#define {0}_SAMPLER {1}{2}\n#define {0}_SCALE {3}.0\n#define {0}_GREY {4}\n", image,
                       gl::typePrefix(format), sampler, isInteger(format.element) ? 255 : 1,
                       format.layout == Layout::R);
}

osg::ref_ptr<osg::Program> makeShaders(const SceneTarget::Spec& scene, std::optional<Format> result, bool perSample)
{
    const char* sampler = scene.samples > 0 ? "sampler2DMS" : "sampler2D";
    const std::string head = fmt::format(
        "#version 330\n#extension GL_ARB_sample_shading : enable\n{}{}#define DEPTH_SAMPLER {}\n#define SAMPLES {}\n"
        "#define PER_SAMPLE {:d}\n#define HAS_RESULT {}\n",
        macrosFor("SCENE", scene.shape.format, sampler), macrosFor("RESULT", result.value_or(Format{}), "sampler2D"),
        sampler, std::max(scene.samples, 1), perSample, result.has_value());
    return makeTriangleProgram(head + fragmentShader);
}

} // namespace

Display::Display(std::shared_ptr<const SceneTarget> target)
    : _target(std::move(target)), _triangle(makeTriangle()), _state(new osg::StateSet),
      _opaque(new osg::Uniform("osgCuda_opaque", false))
{

    _state->addUniform(new osg::Uniform("osgCuda_result", 0));
    _state->addUniform(new osg::Uniform("osgCuda_depth", 1));
    _state->addUniform(new osg::Uniform("osgCuda_scene", 2));
    _state->addUniform(_opaque);
    _state->setAttribute(_depth, on);
    _state->setAttribute(new osg::PolygonMode, on);
    _state->setAttribute(new osg::BlendFunc, on);
    _state->setAttribute(new osg::BlendEquation, on);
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

void Display::show(osg::State& state, std::optional<Format> format)
{
    if (!_target->images) // GL did not start.
        return;
    const SceneTarget::Spec& spec = _target->spec();
    osg::Texture* result = format ? _target->display() : nullptr;
    if (!format && spec.samples > 0 && !_perSample) { // GL rounds a mean in its own way, and kernels get that.
        result = _target->resolve(state);
        format = spec.shape.format;
    }
    const Shown shown(_target->colour(), result, format, _perSample);
    if (_shown == shown) // The state holds that texture, so no other has its address.
        return;
    _triangle->setUseVertexArrayObject(gl::isCoreProfile());
    if (result != nullptr)
        _state->setTextureAttribute(0, result, on);
    else
        _state->removeTextureAttribute(0, osg::StateAttribute::TEXTURE);
    if (_blends)
        _state->setTextureAttribute(1, _target->depthStencil(), on);
    _state->setTextureAttribute(2, _target->colour(), on);
    _state->addUniform(new osg::Uniform("osgCuda_size", spec.shape.width, spec.shape.height));
    // A resize needs no new program.
    if (const auto kind = std::tuple(spec.shape.format, spec.samples, format, _perSample);
        std::exchange(_kind, kind) != kind)
        _state->setAttribute(makeShaders(spec, format, _perSample), on);
    _shown = shown;
}

void Display::replace(osg::RenderInfo& info, osgUtil::RenderStage& stage, bool srgb)
{
    osg::State& state = *info.getState();
    state.apply(_state);
    state.applyAttribute(stage.getViewport());
    if (stage.getColorMask() != nullptr) // In anaglyph stereo, each eye has some of the channels.
        state.applyAttribute(stage.getColorMask());
    const gl::Switches switches(
        {{GL_BLEND, false}, {GL_DEPTH_TEST, false}, {GL_SCISSOR_TEST, false}, {GL_FRAMEBUFFER_SRGB, srgb}});
    _triangle->draw(info);
}

} // namespace osgCuda::detail
