#include "Mesh.h"

#include <algorithm>
#include <numeric>

void Mesh::triangle(const osg::Vec3& a, const osg::Vec3& b, const osg::Vec3& c, const osg::Vec3& colour)
{
    osg::Vec3 normal = (b - a) ^ (c - a);
    normal.normalize();
    const float lit = std::max(normal * osg::Vec3(-0.62F, -0.5F, 0.6F), 0.0F);
    const osg::Vec3 light = osg::Vec3(0.5F, 0.56F, 0.68F) * (1 - lit) + osg::Vec3(1.25F, 1.18F, 1.04F) * lit;
    for (const osg::Vec3& vertex : {a, b, c}) {
        _vertices->push_back(vertex);
        _colours->push_back(osg::componentMultiply(colour, light));
    }
}

void Mesh::prism(const Outline& outline, float low, float high, const osg::Vec3& colour, float taper)
{
    const osg::Vec2 centre =
        std::accumulate(outline.begin(), outline.end(), osg::Vec2()) / static_cast<float>(outline.size());
    const auto top = [&](const osg::Vec2& corner) { return osg::Vec3(centre + (corner - centre) * taper, high); };
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const osg::Vec2& a = outline[i];
        const osg::Vec2& b = outline[(i + 1) % outline.size()];
        triangle({a, low}, {b, low}, top(b), colour);
        triangle({a, low}, top(b), top(a), colour);
        triangle(top(a), top(b), {centre, high}, colour);
    }
}

void Mesh::box(const osg::Vec2& centre, const osg::Vec2& size, float heading, float low, float high,
               const osg::Vec3& colour, float taper)
{
    const osg::Vec2 along = osg::Vec2(std::cos(heading), std::sin(heading)) * size.x() / 2;
    const osg::Vec2 across = osg::Vec2(-std::sin(heading), std::cos(heading)) * size.y() / 2;
    prism({centre - along - across, centre + along - across, centre + along + across, centre - along + across}, low,
          high, colour, taper);
}

osg::ref_ptr<osg::Geometry> Mesh::finish(float reflectivity) const
{
    osg::ref_ptr<osg::Geometry> geometry = new osg::Geometry;
    geometry->setVertexArray(_vertices);
    geometry->setColorArray(_colours, osg::Array::BIND_PER_VERTEX);
    geometry->addPrimitiveSet(new osg::DrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(_vertices->size())));
    geometry->setUseVertexBufferObjects(true);
    geometry->getOrCreateStateSet()->setMode(GL_LIGHTING, osg::StateAttribute::OFF);
    geometry->getStateSet()->addUniform(new osg::Uniform("reflectivity", reflectivity));
    return geometry;
}
