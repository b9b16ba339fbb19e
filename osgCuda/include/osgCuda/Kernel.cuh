// What a kernel includes to read and write images of any format. Row 0 is the bottom row, as in GL.
// Define OSGCUDA_NO_VECTOR_MATH first if float2/3/4 arithmetic comes from elsewhere, such as helper_math.h.
#pragma once

#include <osgCuda/kernels/Access.cuh>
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

} // namespace osgCuda
