#include <osgCuda/Kernel.cuh>

// A ray at the radius r lands at r (1 + k1 r^2). Each pixel needs the reverse, which Newton's method finds.
__global__ void distort(osgCuda::Input ideal, osgCuda::Output bent, float k1, float focal)
{
    const int2 p = osgCuda::pixel();
    const float2 size = make_float2(float(bent.width), float(bent.height));
    const float2 landed = (make_float2(float(p.x), float(p.y)) + 0.5F - size / 2) / (focal * size.x);
    float stretch = 1;
    for (int i = 0; i < 8; ++i) {
        const float bend = k1 * dot(landed, landed) * stretch * stretch;
        stretch -= (stretch * (1 + bend) - 1) / fmaxf(1 + 3 * bend, 0.1F);
    }
    const float2 from = landed * stretch * (focal * size.x) / size + 0.5F;
    const bool isSeen = from.x >= 0 && from.x <= 1 && from.y >= 0 && from.y <= 1;
    bent.write(p, isSeen ? ideal.sample(from) : make_float4(0, 0, 0, 1));
}
