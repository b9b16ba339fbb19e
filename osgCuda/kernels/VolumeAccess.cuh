// How InputVolume and OutputVolume reach a voxel: the functions of Access.cuh, for an int3.
#pragma once

#include <osgCuda/kernels/Access.cuh>
#include <osgCuda/kernels/Cube.h>

namespace osgCuda::detail {

OSGCUDA_DEVICE bool contains(const ImageView& image, int3 p)
{
    return unsigned(p.x) < unsigned(image.width) && unsigned(p.y) < unsigned(image.height) &&
           unsigned(p.z) < unsigned(image.depth);
}

OSGCUDA_DEVICE int3 clampTo(const ImageView& image, int3 p)
{
    return make_int3(max(0, min(p.x, image.width - 1)), max(0, min(p.y, image.height - 1)),
                     max(0, min(p.z, image.depth - 1)));
}

template <class Volume> struct Slice
{
    const Volume& volume;
    int z;
    int width = volume.width;
    int height = volume.height;

    OSGCUDA_DEVICE float4 read(int2 p) const { return volume.read(make_int3(p.x, p.y, z)); }
};

template <class Volume> OSGCUDA_DEVICE float4 sampleVolume(const Volume& volume, float3 at)
{
    float z = volume.kind == ImageKind::Array ? floorf(at.z + 0.5F) : at.z * float(volume.depth) - 0.5F;
    if (volume.kind == ImageKind::Cube) {
        const CubePlace place = cubePlace(at.x, at.y, at.z);
        at = make_float3(place.u, place.v, 0);
        z = float(place.face);
    }
    z = limit(z, 0, float(volume.depth - 1));
    // A read has code for each kind and type, so this loop stays one.
    float4 value{};
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int slice = int(z); slice < int(z) + (z > floorf(z) ? 2 : 1); ++slice) {
        const float4 next = bilinear(Slice<Volume>{volume, slice}, make_float2(at.x, at.y));
        value = slice == int(z) ? next : blend(value, next, z - floorf(z));
    }
    return value;
}

#ifdef __CUDACC__

template <class Vector> OSGCUDA_DEVICE Texel fetchAs(const ImageView& image, int3 p)
{
    Vector v;
    if (image.kind == ImageKind::Volume) {
        v = tex3D<Vector>(image.handle, float(p.x), float(p.y), float(p.z));
    } else if (image.kind == ImageKind::Array) {
        v = tex2DLayered<Vector>(image.handle, float(p.x), float(p.y), p.z);
    } else {
        const float3 direction = cubeDirection(p, image.width);
        v = texCubemap<Vector>(image.handle, direction.x, direction.y, direction.z);
    }
    return {{float(v.x), float(v.y), float(v.z), float(v.w)}};
}

template <class T> OSGCUDA_DEVICE PixelBits loadAs(const ImageView& image, int3 p)
{
    const int x = p.x * int(sizeof(T));
    const T stored = image.kind == ImageKind::Volume ? surf3Dread<T>(image.handle, x, p.y, p.z, cudaBoundaryModeZero)
                     : image.kind == ImageKind::Array
                         ? surf2DLayeredread<T>(image.handle, x, p.y, p.z, cudaBoundaryModeZero)
                         : surfCubemapread<T>(image.handle, x, p.y, p.z, cudaBoundaryModeZero);
    PixelBits bits{};
    memcpy(&bits, &stored, sizeof(T));
    return bits;
}

template <class T> OSGCUDA_DEVICE void storeAs(const ImageView& image, int3 p, PixelBits bits)
{
    T stored;
    memcpy(&stored, &bits, sizeof(T));
    const int x = p.x * int(sizeof(T));
    if (image.kind == ImageKind::Volume)
        surf3Dwrite(stored, image.handle, x, p.y, p.z, cudaBoundaryModeZero);
    else if (image.kind == ImageKind::Array)
        surf2DLayeredwrite(stored, image.handle, x, p.y, p.z, cudaBoundaryModeZero);
    else
        surfCubemapwrite(stored, image.handle, x, p.y, p.z, cudaBoundaryModeZero);
}

#else

// On the cpu, each slice's rows follow those of the one before.

inline float4 load(const ImageView& image, int3 p)
{
    return load(image, make_int2(p.x, p.z * image.height + p.y));
}

inline float4 fetch(const ImageView& image, int3 p)
{
    return load(image, p);
}

inline void store(const ImageView& image, int3 p, float4 value)
{
    store(image, make_int2(p.x, p.z * image.height + p.y), value);
}

#endif

} // namespace osgCuda::detail
