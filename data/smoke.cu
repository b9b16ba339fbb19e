// Smoke in a box that stands on the yard.
#include <osgCuda/Kernel.cuh>

constexpr float side = 6;

/// From the world to the box, where each axis goes from 0 to 1.
__device__ float3 inBox(float3 world)
{
    return world / side + make_float3(0.5f, 0.5f, 0);
}

/// Each voxel takes what lay upwind of it a step ago, in a rising swirl; and the fire adds to that.
__global__ void drift(osgCuda::InputVolume before, osgCuda::OutputVolume after, float time, float swirl)
{
    const int3 p = osgCuda::voxel();
    const float3 at = make_float3(p.x + 0.5f, p.y + 0.5f, p.z + 0.5f) / after.width;
    const float3 eddies = make_float3(sinf(17 * at.z + 9 * at.y - 2 * time), sinf(13 * at.z + 15 * at.x - 3 * time),
                                      sinf(19 * at.x + 11 * at.y));
    const float3 wind = make_float3(0, 0, 1) + eddies * (swirl * at.z);
    const float3 fromFire = (at - make_float3(0.5f, 0.4f, 0.04f)) / 0.07f;
    after.write(p, before.sample(at - wind / after.width) * 0.975f + fmaxf(1 - dot(fromFire, fromFire), 0));
}

/// Adds up the smoke between the eye and the surface at each pixel, from the front.
__global__ void march(osgCuda::Input scene, osgCuda::Input depth, osgCuda::InputVolume density, osgCuda::Output result,
                      osgCuda::Matrix inverseProjection, osgCuda::Matrix inverseView, float opacity)
{
    const int2 p = osgCuda::pixel();
    const float3 eye = inBox(make_float3(inverseView * make_float4(0, 0, 0, 1)));
    const float3 ray = inBox(osgCuda::worldPosition(depth, p, inverseProjection, inverseView)) - eye;
    const float3 low = fminf(-eye / ray, (1 - eye) / ray);
    const float3 high = fmaxf(-eye / ray, (1 - eye) / ray);
    const float enter = fmaxf(fmaxf(low.x, low.y), fmaxf(low.z, 0));
    const float leave = fminf(fminf(high.x, high.y), fminf(high.z, depth.read(p).x < 1 ? 1 : INFINITY));

    constexpr int steps = 48;
    const float step = (leave - enter) / steps;
    float clear = 1;
    float3 light = make_float3(0);
    for (int i = 0; i < steps && step > 0; ++i) {
        const float3 at = eye + ray * (enter + (i + 0.5f) * step);
        const float passes = expf(-opacity * density.sample(at).x * step * length(ray) * side);
        light += make_float3(0.25f + 0.6f * at.z) * (clear * (1 - passes));
        clear *= passes;
    }
    result.write(p, make_float4(make_float3(scene.read(p)) * clear + light, 1));
}
