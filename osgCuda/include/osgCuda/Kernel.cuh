// What a kernel includes to read and write images of any format. Row 0 is the bottom row, as in GL.
// Define OSGCUDA_NO_VECTOR_MATH first if float2/3/4 arithmetic comes from elsewhere, such as helper_math.h.
#pragma once

#include <osgCuda/kernels/VolumeAccess.cuh>
#ifndef OSGCUDA_NO_VECTOR_MATH
#include <osgCuda/kernels/VectorMath.cuh>
#endif

namespace osgCuda {

/// This thread's pixel. A launch may have threads beyond the image; Input and Output make them harmless.
OSGCUDA_DEVICE int2 pixel()
{
    return make_int2(int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y * blockDim.y + threadIdx.y));
}

/// An image to read, with `width` and `height`. Values are those that GLSL would see.
struct Input : detail::ImageView
{
    /// Positions outside give the nearest edge pixel.
    OSGCUDA_DEVICE float4 read(int2 p) const { return detail::fetch(*this, detail::clampTo(*this, p)); }

    /// Bilinear, with (0, 0) and (1, 1) at the image's outer corners.
    OSGCUDA_DEVICE float4 sample(float2 position) const { return detail::bilinear(*this, position); }
};

/// An image to write, with `width` and `height`. A thread may read the pixels that no other thread writes.
struct Output : detail::ImageView
{
    OSGCUDA_DEVICE float4 read(int2 p) const { return detail::load(*this, detail::clampTo(*this, p)); }
    OSGCUDA_DEVICE float4 sample(float2 position) const { return detail::bilinear(*this, position); }

    /// Positions outside are ignored. Normalized and integer formats saturate and round to nearest.
    OSGCUDA_DEVICE void write(int2 p, float4 value) const
    {
        if (detail::contains(*this, p))
            detail::store(*this, p, value);
    }
};

/// This thread's voxel. In an array, z is the layer, and in a cube map the face: +x, -x, +y, -y, +z, -z.
OSGCUDA_DEVICE int3 voxel()
{
    return make_int3(pixel().x, pixel().y, int(blockIdx.z * blockDim.z + threadIdx.z));
}

/// A volume, array or cube map to read, with `width`, `height` and `depth`.
struct InputVolume : detail::ImageView
{
    OSGCUDA_DEVICE float4 read(int3 p) const { return detail::fetch(*this, detail::clampTo(*this, p)); }

    /// As GLSL's texture(): trilinear in a volume from 0 to 1; in an array z is the layer; a cube takes a direction.
    OSGCUDA_DEVICE float4 sample(float3 position) const { return detail::sampleVolume(*this, position); }

    /// Of a cube map: towards the centre of a texel, with a length of 1 along its face's axis.
    OSGCUDA_DEVICE float3 direction(int3 p) const { return detail::cubeDirection(p, width); }

    /// The reverse: x and y in texels, whose centres are whole numbers, and the face.
    OSGCUDA_DEVICE float3 locate(float3 direction) const
    {
        const detail::CubePlace place = detail::cubePlace(direction.x, direction.y, direction.z);
        return make_float3(place.u * float(width) - 0.5F, place.v * float(width) - 0.5F, float(place.face));
    }
};

/// One to write, with the rules of Output.
struct OutputVolume : detail::ImageView
{
    OSGCUDA_DEVICE float4 read(int3 p) const { return detail::load(*this, detail::clampTo(*this, p)); }
    OSGCUDA_DEVICE float4 sample(float3 position) const { return detail::sampleVolume(*this, position); }
    OSGCUDA_DEVICE float3 direction(int3 p) const { return detail::cubeDirection(p, width); }

    OSGCUDA_DEVICE void write(int3 p, float4 value) const
    {
        if (detail::contains(*this, p))
            detail::store(*this, p, value);
    }
};

/// Where the writes outside a Buffer go. It is a device's memory, so that atomics may go there too.
template <class T> struct alignas(T) Nowhere
{
    unsigned char bytes[sizeof(T)];
};
template <class T> __device__ Nowhere<T> nowhere;

/// A buffer with its `size` in elements. Writes outside it are lost. Reads there give zeros, unless another thread
/// writes outside at the same time; from a Buffer<const T> they always do.
template <class T> struct Buffer
{
    T* data;
    int size;

    OSGCUDA_DEVICE T& operator[](long long index) const
    {
        if (index >= 0 && index < size)
            return data[index];
        return reinterpret_cast<T&>(nowhere<T> = {});
    }
};

template <class T> struct Buffer<const T>
{
    const T* data;
    int size;

    OSGCUDA_DEVICE T operator[](long long index) const { return index >= 0 && index < size ? data[index] : T{}; }
};

/// A 4x4 matrix in the memory order of OSG and GL. `m * v` here is OSG's `v * m`.
struct Matrix
{
    float m[16];

    OSGCUDA_DEVICE float4 operator*(float4 v) const { return make_float4(row(0, v), row(1, v), row(2, v), row(3, v)); }

private:
    OSGCUDA_DEVICE float row(int i, float4 v) const
    {
        return m[i] * v.x + m[4 + i] * v.y + m[8 + i] * v.z + m[12 + i] * v.w;
    }
};

/// Where the surface at pixel `p` of a depth image is in eye space, in which the camera looks along -z.
/// Pass the entry "NAME.inverse_projection" as the matrix.
OSGCUDA_DEVICE float3 eyePosition(const Input& depth, int2 p, const Matrix& inverseProjection)
{
    const float stored = depth.read(p).x;
    const float4 eye = inverseProjection * make_float4((2 * float(p.x) + 1) / float(depth.width) - 1,
                                                       (2 * float(p.y) + 1) / float(depth.height) - 1,
                                                       depth.zeroToOne ? stored : 2 * stored - 1, 1);
    return make_float3(eye.x / eye.w, eye.y / eye.w, eye.z / eye.w);
}

/// The same in the world, with the entry "NAME.inverse_view".
OSGCUDA_DEVICE float3 worldPosition(const Input& depth, int2 p, const Matrix& inverseProjection,
                                    const Matrix& inverseView)
{
    const float3 eye = eyePosition(depth, p, inverseProjection);
    const float4 world = inverseView * make_float4(eye.x, eye.y, eye.z, 1);
    return make_float3(world.x, world.y, world.z);
}

} // namespace osgCuda
