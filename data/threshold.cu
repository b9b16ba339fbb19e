#include <osgCuda/Kernel.cuh>

__global__ void threshold(osgCuda::Input radar, osgCuda::Output display, float gain)
{
    const int2 p = osgCuda::pixel();
    const float echo = radar.read(p).x * gain;
    display.write(p, echo > 1 ? make_float4(0.6F, 1, 0.5F, 1) : make_float4(0, 0.45F * echo, 0.1F * echo, 1));
}
