#include <osgCuda/Kernel.cuh>

// The shift with the least sum of absolute differences over 5x5 pixels, and a fraction from its two neighbours.
__global__ void match(osgCuda::Input left, osgCuda::Input right, osgCuda::Output disparity, int most)
{
    const int2 p = osgCuda::pixel();
    float3 best = make_float3(0, 1e9F, 0); // The costs before, at and after the best shift.
    int shift = 0;
    float last = 1e9F;
    for (int d = 0; d <= most; ++d) {
        float cost = 0;
        for (int i = 0; i < 25; ++i) {
            const int2 q = make_int2(p.x + i % 5 - 2, p.y + i / 5 - 2);
            cost += fabsf(left.read(q).y - right.read(make_int2(q.x - d, q.y)).y);
        }
        if (cost < best.y) {
            best = make_float3(last, cost, 1e9F);
            shift = d;
        } else if (d == shift + 1) {
            best.z = cost;
        }
        last = cost;
    }
    const float rise = fmaxf(best.x, best.z) - best.y;
    const float fraction = rise > 0 && rise < 1e8F ? (best.x - best.z) / (2 * rise) : 0;
    disparity.write(p, make_float4(float(shift) + fraction, 0, 0, 1));
}
