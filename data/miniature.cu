#include <osgCuda/Kernel.cuh>

/// The radius, in pixels, of each point's circle of confusion.
__global__ void measureBlur(osgCuda::Input depth, osgCuda::Output blur, osgCuda::Matrix inverseProjection,
                            float aperture)
{
    const int2 p = osgCuda::pixel();
    const float focus = osgCuda::eyePosition(depth, make_int2(depth.width / 2, depth.height / 2), inverseProjection).z;
    const float here = osgCuda::eyePosition(depth, p, inverseProjection).z;
    blur.write(p, make_float4(fabsf(1 - focus / here) * aperture * depth.height));
}

/// Averages over that circle, on a spiral. A neighbour counts only if its own circle reaches this pixel.
__global__ void gather(osgCuda::Input scene, osgCuda::Input blur, osgCuda::Output result)
{
    constexpr int taps = 32;
    constexpr float goldenAngle = 2.3999632F;
    const int2 p = osgCuda::pixel();
    const float radius = blur.read(p).x;

    float4 sum = scene.read(p);
    float weight = 1;
    for (int i = 0; i < taps; ++i) {
        const float distance = radius * sqrtf((i + 0.5F) / taps);
        const int2 q = p + make_int2(rintf(distance * cosf(i * goldenAngle)), rintf(distance * sinf(i * goldenAngle)));
        const float share = clamp(blur.read(q).x - distance + 1, 0, 1);
        sum += scene.read(q) * share;
        weight += share;
    }
    result.write(p, sum / weight);
}
