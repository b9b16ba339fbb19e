// The prelude for a file with the texture and surface references that CUDA 12 has removed. Each of those is declared
// __constant__, and a launch puts an object into it.
#pragma once

#include <osgCuda/kernels/Prelude.cuh>

/// The rest is for host code to set, which never runs.
struct textureReference
{
    cudaTextureObject_t object = 0;
    int normalized = 0;
    cudaTextureFilterMode filterMode = {};
    cudaTextureAddressMode addressMode[3] = {};
    cudaChannelFormatDesc channelDesc = {};
    int sRGB = 0;
};

template <class T, int Kind = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture : textureReference
{
    template <class... Settings> __host__ __device__ constexpr texture(Settings...) {}
};

template <class T, int Kind = cudaSurfaceType1D> struct surface
{
    cudaSurfaceObject_t object;
    __device__ operator cudaSurfaceObject_t() const { return object; }
};

namespace osgCuda::detail {

template <class T, cudaTextureReadMode Mode>
using Fetched = Nth<Mode == cudaReadModeElementType ? 0 : Traits<T>::lanes, Types<T, float, float2, float3, float4>>;

/// The size of a texture's code is its read mode.
template <class T, int Kind, cudaTextureReadMode Mode> struct ParameterCode<texture<T, Kind, Mode>>
{
    static constexpr TypeKind kind = Kind == cudaTextureType1D   ? TypeKind::Texture1d
                                     : Kind == cudaTextureType2D ? TypeKind::Texture2d
                                                                 : TypeKind::OtherTexture;
    static constexpr unsigned long long value = typeCode(kind, Traits<T>::scalar, Traits<T>::lanes, Mode);
};

template <class T, int Kind> struct ParameterCode<surface<T, Kind>>
{
    static constexpr unsigned long long value =
        typeCode(Kind == cudaSurfaceType2D ? TypeKind::Surface : TypeKind::OtherTexture, Scalar::None, 0, 0);
};

} // namespace osgCuda::detail

#define OSGCUDA_FETCH(name, ...)                                                                                       \
    template <class T, int Kind, cudaTextureReadMode Mode, class... Place>                                             \
    __device__ __forceinline__ auto name(const texture<T, Kind, Mode>& reference, Place... place)                      \
    {                                                                                                                  \
        using namespace osgCuda::detail;                                                                               \
        return name<__VA_ARGS__>(reference.object, place...);                                                          \
    }
OSGCUDA_FETCH(tex1Dfetch, Fetched<T, Mode>)
OSGCUDA_FETCH(tex1D, Fetched<T, Mode>)
OSGCUDA_FETCH(tex2D, Fetched<T, Mode>)
OSGCUDA_FETCH(tex3D, Fetched<T, Mode>)
OSGCUDA_FETCH(tex1DLayered, Fetched<T, Mode>)
OSGCUDA_FETCH(tex2DLayered, Fetched<T, Mode>)
OSGCUDA_FETCH(texCubemap, Fetched<T, Mode>)
OSGCUDA_FETCH(tex2Dgather, Nth<int(Traits<Fetched<T, Mode>>::scalar),
                               Types<int, int, char4, uchar4, short4, ushort4, int4, uint4, int, int, int, float4>>)
#undef OSGCUDA_FETCH
