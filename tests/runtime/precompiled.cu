// The build compiles this with nvcc, to PTX and to a fatbin.
#include <osgCuda/Kernel.cuh>

__constant__ float offset;

extern "C" __global__ void scale(float* values, float gain)
{
    values[threadIdx.x] = values[threadIdx.x] * gain + offset;
}

namespace ns {

__global__ void paint(osgCuda::Output out, const float* values)
{
    out.write(osgCuda::pixel(), make_float4(values[1]));
}

} // namespace ns
