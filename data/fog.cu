#include <osgCuda/Kernel.cuh>

// The distance from the eye, and how much the surface breaks at each pixel.
__global__ void survey(osgCuda::Input depth, osgCuda::Matrix inverseProjection, osgCuda::Output reach,
                       osgCuda::Output crease)
{
    const int2 p = osgCuda::pixel();
    const auto eye = [&](int x, int y) { return osgCuda::eyePosition(depth, p + make_int2(x, y), inverseProjection); };
    reach.write(p, make_float4(length(eye(0, 0))));

    // Across a plane, 1/z changes evenly from pixel to pixel. So its second difference is zero except at an edge.
    const auto bend = [&](int x, int y) { return fabsf(eye(0, 0).z / eye(x, y).z + eye(0, 0).z / eye(-x, -y).z - 2); };
    const float pixelAngle = 1.0f / depth.height;
    crease.write(p, make_float4(smoothstep(2 * pixelAngle, 5 * pixelAngle, fmaxf(bend(1, 0), bend(0, 1)))));
}
