// The CUDA device's own copies and fills. Between an array and linear memory these take less than half the time of
// cuMemcpy2D, and the driver has no fill for arrays at all.
#include <osgCuda/Kernel.cuh>
#include <osgCuda/kernels/Strided.h>

using osgCuda::detail::PixelBits;

namespace {

template <class Work> __device__ void forPixel(const osgCuda::Output& image, Work work)
{
    const int2 p = osgCuda::pixel();
    if (p.x >= image.width || p.y >= image.height)
        return;
    const size_t index = size_t(p.y) * image.width + p.x;
    switch (pixelBytes(image.format)) {
    case 1: return work(p, index, uchar1{});
    case 2: return work(p, index, ushort1{});
    case 4: return work(p, index, uint1{});
    case 8: return work(p, index, uint2{});
    default: return work(p, index, uint4{});
    }
}

} // namespace

__global__ void arrayToMemory(osgCuda::Output image, void* memory)
{
    forPixel(image, [&](int2 p, size_t index, auto unit) {
        using Unit = decltype(unit);
        static_cast<Unit*>(memory)[index] = surf2Dread<Unit>(image.handle, p.x * int(sizeof unit), p.y);
    });
}

__global__ void memoryToArray(osgCuda::Output image, const void* memory)
{
    forPixel(image, [&](int2 p, size_t index, auto unit) {
        surf2Dwrite(static_cast<const decltype(unit)*>(memory)[index], image.handle, p.x * int(sizeof unit), p.y);
    });
}

__global__ void fillArray(osgCuda::Output image, PixelBits bits)
{
    forPixel(image, [&](int2 p, size_t, auto unit) { osgCuda::detail::storeAs<decltype(unit)>(image, p, bits); });
}

/// `pattern` is 16 bytes that repeat; `memory` is allocated in whole multiples of them.
__global__ void fillMemory(uint4* memory, size_t count, PixelBits pattern)
{
    const size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index < count)
        memory[index] = make_uint4(pattern.word[0], pattern.word[1], pattern.word[2], pattern.word[3]);
}

__global__ void fillVolume(osgCuda::OutputVolume image, PixelBits bits)
{
    if (osgCuda::detail::contains(image, osgCuda::voxel()))
        osgCuda::detail::storeBits(image, osgCuda::voxel(), bits);
}

__global__ void pack(void* to, osgCuda::detail::Strided from)
{
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < packedCount(from))
        packUnit(to, from, index);
}
