// points: from what a camera has measured to places in the world, with w = 1; or zeros where it saw nothing.
#pragma once

#include <osgCuda/Kernel.cuh>

namespace osgCuda::detail {

OSGCUDA_DEVICE float4 pointAt(float3 eye, float measured, const Matrix& inverseView)
{
    return measured > 0 && isfinite(measured) ? inverseView * make_float4(eye, 1) : make_float4(0);
}

OSGCUDA_DEVICE float4 pointOfDistance(const Input& image, int i, const Matrix& inverseProjection,
                                      const Matrix& inverseView)
{
    const int2 p = make_int2(i % image.width, i / image.width);
    const float distance = image.read(p).x;
    const float4 ray = inverseProjection * make_float4(float(2 * p.x + 1) / float(image.width) - 1,
                                                       float(2 * p.y + 1) / float(image.height) - 1, 0, 1);
    const bool isOrthographic = inverseProjection.m[11] == 0;
    return pointAt(isOrthographic ? make_float3(ray.x, ray.y, -distance) : normalize(make_float3(ray)) * distance,
                   distance, inverseView);
}

OSGCUDA_DEVICE float4 pointOfDistance(const InputVolume& cube, int i, const Matrix&, const Matrix& inverseView)
{
    const int3 p = make_int3(i % cube.width, i / cube.width % cube.width, i / cube.width / cube.width);
    const float distance = cube.read(p).x;
    return pointAt(normalize(cube.direction(p)) * distance, distance, inverseView);
}

/// Depth is cleared to 1, or to 0 if it is reversed.
OSGCUDA_DEVICE float4 pointOfDepth(const Input& image, int i, const Matrix& inverseProjection,
                                   const Matrix& inverseView)
{
    const int2 p = make_int2(i % image.width, i / image.width);
    const float depth = image.read(p).x;
    return pointAt(eyePosition(image, p, inverseProjection), depth < 1 ? depth : 0, inverseView);
}

} // namespace osgCuda::detail
