// Between a direction and a place on a cube map, as GL and CUDA lay one out.
#pragma once

#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail {

/// `u` and `v` go from 0 to 1 over the face.
struct CubePlace
{
    float u;
    float v;
    int face;
};

OSGCUDA_DEVICE CubePlace cubePlace(float x, float y, float z)
{
    const auto on = [](int face, float s, float t, float major) {
        return CubePlace{(s / major + 1) / 2, (t / major + 1) / 2, face};
    };
    if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
        return z < 0 ? on(5, -x, -y, -z) : on(4, x, -y, z);
    if (fabsf(y) >= fabsf(x))
        return y < 0 ? on(3, x, -z, -y) : on(2, x, z, y);
    return x < 0 ? on(1, z, -y, -x) : on(0, -z, -y, x);
}

/// To the centre of a texel, on the cube from -1 to 1.
OSGCUDA_DEVICE float3 cubeDirection(int3 p, int side)
{
    const float s = float(2 * p.x + 1 - side) / float(side);
    const float t = float(2 * p.y + 1 - side) / float(side);
    const float sign = p.z % 2 == 0 ? 1.0F : -1.0F;
    return p.z < 2   ? make_float3(sign, -t, -s * sign)
           : p.z < 4 ? make_float3(s, sign, t * sign)
                     : make_float3(s * sign, -t, sign);
}

} // namespace osgCuda::detail
