#include <osgCuda/Kernel.cuh>

// Leapfrog, at half a cell a step. Reads stop at the edge, so the banks reflect.
__global__ void step(osgCuda::Input now, osgCuda::Output next, float damping)
{
    const int2 p = osgCuda::pixel();
    const auto height = [&](int dx, int dy) { return now.read(make_int2(p.x + dx, p.y + dy)).x; };
    const float curvature = height(-1, 0) + height(1, 0) + height(0, -1) + height(0, 1) - 4 * height(0, 0);
    const float rate = (now.read(p).y + curvature / 4) * damping;
    next.write(p, make_float4(height(0, 0) + rate, rate, 0, 1));
}

__global__ void shade(osgCuda::Input water, osgCuda::Output result)
{
    const int2 p = osgCuda::pixel();
    const float slope = water.read(make_int2(p.x + 1, p.y - 1)).x - water.read(make_int2(p.x - 1, p.y + 1)).x;
    const float light = tanhf(5 * slope);
    result.write(p, make_float4(0.09F, 0.42F, 0.62F, 1) +
                        make_float4(0.6F, 0.5F, 0.4F, 0) * light * (light > 0 ? 1 : 0.5F));
}
