// The texture and surface calls for volumes, arrays and cube maps, which work on one or two slices as on 2D images.
#pragma once

#include <osgCuda/kernels/Cube.h>

namespace osgCuda::detail {

inline CpuObject sliceOf(CpuObject texture, int z)
{
    ImageView& image = texture.image;
    image.handle =
        reinterpret_cast<unsigned long long>(pixelAddress(image, 0, z * image.height, pixelBytes(image.format)));
    return texture;
}

// `sample` takes a slice, x and y, and gives a T.

template <class T, class Sample>
__attribute__((noinline)) T sampleInVolume(const CpuObject& texture, float x, float y, float z, Sample sample)
{
    const long place = fixedPoint(texture, z, texture.image.depth);
    const auto at = [&](long index) {
        const int slice = wrapped(index, texture.image.depth, texture.wrap);
        return slice < 0 ? T{} : sample(sliceOf(texture, slice), x, y);
    };
    T result = at(place >> 8);
    if (!texture.linearFilter || (place & 255) == 0)
        return result;
    const T above = at((place >> 8) + 1);
    const float weight = float(place & 255) / 256;
    Texel a{};
    Texel b{};
    memcpy(&a, &result, sizeof result); // Only floats are filtered.
    memcpy(&b, &above, sizeof above);
    for (int i = 0; i < 4; ++i)
        a.channel[i] = a.channel[i] * (1 - weight) + b.channel[i] * weight;
    memcpy(static_cast<void*>(&result), &a, sizeof result);
    return result;
}

template <class Sample>
__attribute__((noinline)) auto sampleInLayer(const CpuObject& texture, float x, float y, unsigned layer, Sample sample)
{
    return sample(sliceOf(texture, int(min(layer, unsigned(texture.image.depth - 1)))), x, y);
}

template <class Sample>
__attribute__((noinline)) auto sampleInCube(const CpuObject& texture, float x, float y, float z, Sample sample)
{
    const CubePlace place = cubePlace(x, y, z);
    CpuObject face = sliceOf(texture, place.face);
    face.normalizedCoordinates = true;
    return sample(face, place.u, place.v);
}

} // namespace osgCuda::detail

#define OSGCUDA_TEXTURE(name, Kind, Third, ...)                                                                        \
    template <class T> T name(cudaTextureObject_t object, float x, float y, Third z)                                   \
    {                                                                                                                  \
        using namespace osgCuda::detail;                                                                               \
        return __VA_ARGS__(objectOf(object, false, ImageKind::Kind), x, y, z, sampleAs<T>);                            \
    }                                                                                                                  \
    template <class T> void name(T* result, cudaTextureObject_t object, float x, float y, Third z)                     \
    {                                                                                                                  \
        *result = name<T>(object, x, y, z);                                                                            \
    }
OSGCUDA_TEXTURE(tex3D, Volume, float, sampleInVolume<T>)
OSGCUDA_TEXTURE(tex2DLayered, Array, int, sampleInLayer)
OSGCUDA_TEXTURE(texCubemap, Cube, float, sampleInCube)
#undef OSGCUDA_TEXTURE

#define OSGCUDA_SURFACE(name, Kind)                                                                                    \
    template <class T>                                                                                                 \
    T name##read(cudaSurfaceObject_t surface, int x, int y, int z,                                                     \
                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)                                                  \
    {                                                                                                                  \
        using namespace osgCuda::detail;                                                                               \
        T value{};                                                                                                     \
        if (const void* address = surfaceAddress<T>(surface, x, y, mode, ImageKind::Kind, z))                          \
            memcpy(&value, address, sizeof value);                                                                     \
        return value;                                                                                                  \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    void name##read(T* value, cudaSurfaceObject_t surface, int x, int y, int z,                                        \
                    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)                                               \
    {                                                                                                                  \
        *value = name##read<T>(surface, x, y, z, mode);                                                                \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    void name##write(T value, cudaSurfaceObject_t surface, int x, int y, int z,                                        \
                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)                                              \
    {                                                                                                                  \
        using namespace osgCuda::detail;                                                                               \
        if (void* address = surfaceAddress<T>(surface, x, y, mode, ImageKind::Kind, z))                                \
            memcpy(address, &value, sizeof value);                                                                     \
    }
OSGCUDA_SURFACE(surf3D, Volume)
OSGCUDA_SURFACE(surf2DLayered, Array)
OSGCUDA_SURFACE(surfCubemap, Cube)
#undef OSGCUDA_SURFACE
