#pragma once

#include <osg/Geometry>

/// Flat-shaded triangles with the sunlight baked in, as one drawable of one reflectivity.
class Mesh
{
public:
    using Outline = std::vector<osg::Vec2>;

    /// Counter-clockwise from outside.
    void triangle(const osg::Vec3& a, const osg::Vec3& b, const osg::Vec3& c, const osg::Vec3& colour);
    /// Upright on a convex, counter-clockwise outline; its top is scaled by `taper`.
    void prism(const Outline& outline, float low, float high, const osg::Vec3& colour, float taper = 1);
    /// `heading` turns its length from east towards north, in radians.
    void box(const osg::Vec2& centre, const osg::Vec2& size, float heading, float low, float high,
             const osg::Vec3& colour, float taper = 1);

    osg::ref_ptr<osg::Geometry> finish(float reflectivity) const;

private:
    osg::ref_ptr<osg::Vec3Array> _vertices = new osg::Vec3Array;
    osg::ref_ptr<osg::Vec3Array> _colours = new osg::Vec3Array;
};
