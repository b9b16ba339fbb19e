#include "noise.cuh"

#include <osgCuda/Kernel.cuh>

// A microbolometer: each element follows what it sees with a delay, and is read out with noise.
__global__ void detect(osgCuda::Input focused, osgCuda::Output detector, osgCuda::Output signal, float lag, float netd,
                       float stripes, float dt, unsigned frame)
{
    const int2 p = osgCuda::pixel();
    const float seen = focused.read(p).x;
    const float before = detector.read(p).x; // 0 in the first frame.
    const float now = before == 0 || lag <= 0 ? seen : lerp(seen, before, expf(-dt / lag));
    detector.write(p, make_float4(now));
    signal.write(p, make_float4(now + netd * normal(mix(mix(mix(frame) + p.y) + p.x)) + stripes * normal(mix(p.x))));
}
