// Each kind of argument and launch, in code that knows nothing of osgCuda.
#include "expect.cuh"

#include <cuda_fp16.h>
#include <offset.cuh>

#ifndef __CUDACC_RTC__
#error Host code must stay hidden.
#endif

__constant__ float weights[3];
__device__ int handed;

struct Record
{
    int id;
    float mass;
};

extern "C" __global__ void numbers(unsigned* tally, float gain, bool on, int2 pair, float3 triple, double literal,
                                   int width, short height, size_t pitch, unsigned long long count)
{
    EXPECT(gain == 2.5F && on && pair.x == 1 && pair.y == 2 && triple.z == 3 && literal == 0.1);
    EXPECT(width == 4 && height == 2 && pitch == 16 && count == 3);
    EXPECT(RADIUS == 3 && offset == 7 && weights[2] == 3);
    handed = 42;
    finish(tally);
}

namespace ns {

__global__ void frames(unsigned* tally, unsigned number, float time, double dt, int* kept, float* trail)
{
    EXPECT(handed == 42 && near(time, number / 60.0F) && near(dt, number == 0 ? 0 : 1 / 60.0F));
    EXPECT(kept[0]++ == 5 + number && trail[0]++ == 6 + number);
    finish(tally);
}

} // namespace ns

template <int Last>
__global__ void buffers(unsigned* tally, const uchar* bytes, const unsigned long long* wide, const half* halves,
                        const double* doubles, const float4* quads, const Record* records, const unsigned* bits)
{
    EXPECT(bytes[Last] == 255 && wide[Last] == 1ULL << 40 && __half2float(halves[Last]) == 0.5F);
    EXPECT(doubles[Last] == 0.1 && near(quads[0], 1, 2, 3, 4) && records[Last].id == 0 && bits[0] == 0x3f800000);
    finish(tally);
}

/// The first four are x + 4 y, on 4 by 2 pixels.
__global__ void textures(unsigned* tally, cudaTextureObject_t clamped, cudaTextureObject_t repeated,
                         cudaTextureObject_t mirrored, cudaTextureObject_t bordered, cudaTextureObject_t bytes)
{
    float last = 0;
    tex2D(&last, clamped, 9.5F, 9.5F);
    EXPECT(last == 7 && tex2D<float>(clamped, 1.75F, 1.5F) == 5);
    EXPECT(tex2D<float>(repeated, 1.125F, 0.75F) == 4 && tex2D<float>(mirrored, 1.125F, 0.75F) == 7);
    EXPECT(near(tex2D<float>(bordered, 2, 1), 3.5F) && tex2D<float>(bordered, 9.5F, 1.5F) == 0);
    EXPECT(near(tex2D<float4>(bytes, 0.5F, 0.5F), 0.2F, 0.4F, 0.6F, 1));
    finish(tally);
}

__global__ void surfaces(unsigned* tally, const float* ramp, int width, cudaTextureObject_t bytes,
                         cudaSurfaceObject_t old, cudaSurfaceObject_t sum)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    EXPECT(x < 4 && y < 2 && tex2D<uchar4>(bytes, 0.5F, 0.5F).y == 102);
    if (x >= 4 || y >= 2)
        return;
    float again = 0;
    surf2Dread(&again, old, 4 * x, y, cudaBoundaryModeClamp);
    surf2Dwrite(ramp[y * width + x] + again + surf2Dread<float>(old, 4 * x, y, cudaBoundaryModeZero), sum, 4 * x, y,
                cudaBoundaryModeTrap);
    finish(tally);
}

__global__ void linear(unsigned* tally, const float* sum, unsigned count)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    EXPECT(count == 8 && blockDim.y * gridDim.y == 1 && (i >= count || sum[i] == 3 * i));
    finish(tally);
}

__global__ void launch(unsigned* tally)
{
    EXPECT(blockDim.x == 2 && blockDim.y == 3 && blockDim.z == 4 && gridDim.x == 4 && gridDim.y == 2 && gridDim.z == 3);
    finish(tally);
}
