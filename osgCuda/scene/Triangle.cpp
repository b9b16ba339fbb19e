#include "scene/Triangle.h"

#include "gl/Scopes.h"

namespace osgCuda::detail {
namespace {

constexpr const char* vertexShader = R"(#version 330
layout(location = 0) in vec2 corner;
out vec2 place;
void main()
{
    place = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
})";

struct DrawPlainly : osg::Drawable::DrawCallback
{
    void drawImplementation(osg::RenderInfo& info, const osg::Drawable* drawable) const override
    {
        const gl::PlainDraw plain;
        drawable->drawImplementation(info);
        // Generic array 0 overrules the fixed one, which drawables with GL code of their own, such as light points,
        // rely on.

        if (!info.getState()->useVertexArrayObject(drawable->getUseVertexArrayObject()))
            info.getState()->disableVertexAttribPointer(0);
    }
};

} // namespace

osg::ref_ptr<osg::Geometry> makeTriangle()
{
    osg::ref_ptr<osg::Geometry> triangle = new osg::Geometry;
    const std::array<osg::Vec2, 3> corners{osg::Vec2(0, 0), osg::Vec2(2, 0), osg::Vec2(0, 2)};
    triangle->setUseDisplayList(false);
    triangle->setUseVertexBufferObjects(true);
    triangle->setVertexAttribArray(0, new osg::Vec2Array(3, corners.data()), osg::Array::BIND_PER_VERTEX);
    triangle->addPrimitiveSet(new osg::DrawArrays(GL_TRIANGLES, 0, 3));
    triangle->setDrawCallback(new DrawPlainly);
    return triangle;
}

osg::ref_ptr<osg::Program> makeTriangleProgram(const std::string& fragmentShader)
{
    osg::ref_ptr<osg::Program> program = new osg::Program;
    program->addShader(new osg::Shader(osg::Shader::VERTEX, vertexShader));
    program->addShader(new osg::Shader(osg::Shader::FRAGMENT, fragmentShader));
    return program;
}

} // namespace osgCuda::detail
