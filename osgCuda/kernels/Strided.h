// Packs another library's array, or turns an image's rows around, written once for the host and the GPU.
#pragma once

#include <osgCuda/kernels/Texel.h>

namespace osgCuda::detail {

/// Fewer than 2^32 units of 1, 2, 4, 8 or 16 bytes, each aligned to its size, along four axes.
struct Strided
{
    const char* first;
    long long strides[4]; ///< In bytes.
    unsigned extents[4];
    unsigned unit;
    unsigned lanes;    ///< The last extent once it is packed: 4 where RGB gains its alpha.
    PixelBits padding; ///< Starts with the unit for such a lane.
};

OSGCUDA_DEVICE unsigned packedCount(const Strided& from)
{
    return from.extents[0] * from.extents[1] * from.extents[2] * from.lanes;
}

template <unsigned Bytes> OSGCUDA_DEVICE void packAs(void* to, const Strided& from, unsigned index)
{
    struct alignas(Bytes) Unit
    {
        unsigned char bytes[Bytes];
    };
    const unsigned lane = index % from.lanes;
    const unsigned pixel = index / from.lanes;
    const unsigned row = pixel / from.extents[2];
    const long long offset = row / from.extents[1] * from.strides[0] + row % from.extents[1] * from.strides[1] +
                             pixel % from.extents[2] * from.strides[2] + lane * from.strides[3];
    Unit unit;
    if (lane < from.extents[3])
        unit = *reinterpret_cast<const Unit*>(from.first + offset);
    else
        memcpy(&unit, &from.padding, Bytes);
    static_cast<Unit*>(to)[index] = unit;
}

/// Copies one of the packedCount() units.
OSGCUDA_DEVICE void packUnit(void* to, const Strided& from, unsigned index)
{
    switch (from.unit) {
    case 1: return packAs<1>(to, from, index);
    case 2: return packAs<2>(to, from, index);
    case 4: return packAs<4>(to, from, index);
    case 8: return packAs<8>(to, from, index);
    default: return packAs<16>(to, from, index);
    }
}

} // namespace osgCuda::detail
