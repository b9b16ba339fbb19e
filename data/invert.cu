#include <osgCuda/Kernel.cuh>

__global__ void invert(osgCuda::Input scene, osgCuda::Output result)
{
    const int2 p = osgCuda::pixel();
    const float4 colour = scene.read(p);
    result.write(p, make_float4(1 - make_float3(colour), colour.w));
}
