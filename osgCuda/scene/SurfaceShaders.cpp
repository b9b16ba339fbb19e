#include "scene/SurfaceShaders.h"

#include "scene/Triangle.h"

#include <fmt/format.h>

namespace osgCuda::detail {
namespace {

// OSG rewrites the built-in names where a context needs that.
constexpr const char* normalVertexShader = R"(#version 130
out vec3 position;
out vec3 normal;
void main()
{
    position = (gl_ModelViewMatrix * gl_Vertex).xyz;
    normal = gl_NormalMatrix * gl_Normal;
    gl_Position = ftransform();
})";

// Where a model's own shader has moved its vertices, no fragment is near enough. Of several, the nearest wins.
constexpr const char* normalFragmentShader = R"(#version 130
uniform sampler2D osgCuda_depth;
uniform bool osgCuda_hasNormals;
uniform bool osgCuda_ortho;
in vec3 position;
in vec3 normal;
out vec4 colour;
void main()
{
    vec3 facet = cross(dFdx(position), dFdy(position));
    vec3 toEye = osgCuda_ortho ? vec3(0, 0, 1) : -position;
    facet = dot(facet, facet) > 0.0 ? facet * sign(dot(facet, toEye)) : toEye;
    float miss = abs(gl_FragCoord.z - texelFetch(osgCuda_depth, ivec2(gl_FragCoord.xy), 0).x) / (1e-6 + fwidth(gl_FragCoord.z) / 32.0);
    if (miss >= 1.0)
        discard;
    gl_FragDepth = miss;
    colour = vec4(normalize(osgCuda_hasNormals && dot(normal, facet) != 0.0 ? normal * sign(dot(normal, facet)) : facet), 1);
})";

// `lens` turns a place on the screen into a ray, and `range` a depth into a length along it. The host works both out in
// doubles, since the inverse of a projection would lose most digits of a float.
constexpr const char* outputShader = R"(
uniform sampler2D depth;
uniform sampler2D labels;
uniform sampler2D table;
uniform vec4 lens;
uniform vec2 range;
uniform bool ortho;
uniform mat4 inverseView;
out TYPE result;
ivec2 size() { return textureSize(depth, 0); }
vec2 onScreen(ivec2 p) { return (vec2(2 * p + 1) - vec2(size())) / vec2(size()); }
bool isDrawn(ivec2 p) { return all(greaterThanEqual(p, ivec2(0))) && all(lessThan(p, size())) && texelFetch(depth, p, 0).x < 1.0; }
vec3 eye(ivec2 p)
{
    float d = texelFetch(depth, p, 0).x;
    float z = ortho ? range.x + d * range.y : range.x / (range.y + (1.0 - d));
    return vec3((onScreen(p) + lens.zw) * lens.xy * (ortho ? 1.0 : z), -z);
}
vec4 entry(ivec2 p, int i)
{
    int at = int(texelFetch(labels, p, 0).x) * 4 + i;
    return texelFetch(table, ivec2(at % WIDTH, at / WIDTH), 0);
}
// Towards the neighbour that is more likely on the same surface.
vec3 tangent(ivec2 p, ivec2 step)
{
    vec3 ahead = eye(isDrawn(p + step) ? p + step : p) - eye(p);
    vec3 behind = eye(p) - eye(isDrawn(p - step) ? p - step : p);
    return !isDrawn(p - step) || (isDrawn(p + step) && abs(ahead.z) < abs(behind.z)) ? ahead : behind;
}
float distanceAt(ivec2 p) { return ortho ? -eye(p).z : length(eye(p)); }
vec4 positionAt(ivec2 p) { return vec4((inverseView * vec4(eye(p), 1)).xyz, 1); }
vec4 normalAt(ivec2 p)
{
    vec4 given = texelFetch(labels, p, 0);
    vec3 normal = given.w > 0.0 ? given.xyz : cross(tangent(p, ivec2(1, 0)), tangent(p, ivec2(0, 1)));
    normal = dot(normal, normal) > 0.0 ? normal : ortho ? vec3(0, 0, 1) : -eye(p);
    return vec4(normalize(mat3(inverseView) * normalize(normal)), 1);
}
uint idAt(ivec2 p) { return uint(entry(p, 3).x); }
// The table has how x, y and w in clip space differed a frame ago, so what stands still gives just 0.
vec2 motionAt(ivec2 p)
{
    vec4 e = vec4(eye(p), 1);
    vec3 change = vec3(dot(entry(p, 0), e), dot(entry(p, 1), e), dot(entry(p, 2), e));
    float w = (ortho ? 1.0 : -e.z) + change.z;
    return w > 0.0 ? (onScreen(p) * change.z - change.xy) / w * vec2(size()) / 2.0 + 0.0 : vec2(0);
}
void main()
{
    ivec2 p = ivec2(gl_FragCoord.xy);
    result = isDrawn(p) ? OUTPUT(p) : TYPE(0);
})";

} // namespace

osg::ref_ptr<osg::Program> makeBitProgram()
{
    return makeTriangleProgram(
        "#version 330\nuniform float bit;\nout vec4 colour;\nvoid main() { colour = vec4(bit); }");
}

osg::ref_ptr<osg::Program> makeNormalProgram()
{
    osg::ref_ptr<osg::Program> program = new osg::Program;
    program->addShader(new osg::Shader(osg::Shader::VERTEX, normalVertexShader));
    program->addShader(new osg::Shader(osg::Shader::FRAGMENT, normalFragmentShader));
    return program;
}

osg::ref_ptr<osg::Program> makeOutputProgram(CameraOutput output)
{
    const char* type = output == CameraOutput::Distance ? "float"
                       : output == CameraOutput::Id     ? "uint"
                       : output == CameraOutput::Motion ? "vec2"
                                                        : "vec4";
    return makeTriangleProgram(fmt::format("#version 330\n#define TYPE {}\n#define OUTPUT {}At\n#define WIDTH {}\n{}",
                                           type, cameraOutputs.at(static_cast<std::size_t>(output)).key,
                                           labelTableWidth, outputShader));
}

} // namespace osgCuda::detail
