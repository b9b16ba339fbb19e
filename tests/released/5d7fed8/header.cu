// All of Kernel.cuh, and the values that the passes of kernels.osgcuda must give.
#include <osgCuda/Kernel.cuh>

#include "expect.cuh"

using osgCuda::Input;
using osgCuda::Matrix;
using osgCuda::Output;

/// `ramp` is x + 4 y, on 4 by 2 pixels.
__global__ void access(unsigned* tally, Input ramp, Output bytes)
{
    const int2 p = osgCuda::pixel();
    EXPECT(ramp.width == 4 && ramp.height == 2 && bytes.width == 1 && bytes.height == 1);
    EXPECT(near(ramp.read(p), p.x + 4 * p.y, 0, 0, 1));
    EXPECT(ramp.read(p + make_int2(9, 9)).x == 7 && ramp.read(p - make_int2(9, 9)).x == 0);
    EXPECT(near(ramp.sample(make_float2(0.5F)).x, 3.5F));
    if (p.x + p.y == 0) {
        EXPECT(near(bytes.read(p), 9, 9, 9, 9) && near(bytes.sample(make_float2(0.5F, 0.5F)), 9, 9, 9, 9));
        bytes.write(p, make_float4(-3, 1.4F, 1.6F, 300));
    }
    finish(tally);
}

/// Each lane of `v` is 2.
template <class V> __device__ void lanes(unsigned* tally, V v, float count)
{
    const auto is = [&](V result, float lane) { return near(length(result - lane), 0); };
    EXPECT(is(v + v, 4) && is(v + 1, 3) && is(1 + v, 3) && is(v - v, 0) && is(5 - v, 3) && is(-v, -2));
    EXPECT(is(v * v, 4) && is(v * 3, 6) && is(3 * v, 6) && is(v / v, 1) && is(v / 4, 0.5F) && is(6 / v, 3));
    V w = v;
    EXPECT(is(w += v, 4) && is(w *= v, 8) && is(w -= v, 6) && is(w /= v, 3));
    EXPECT(is(w += 1, 4) && is(w *= 3, 12) && is(w -= 2, 10) && is(w /= 2, 5));
    EXPECT(is(fminf(v, w), 2) && is(fminf(v, 1), 1) && is(fminf(1, v), 1));
    EXPECT(is(fmaxf(v, w), 5) && is(fmaxf(v, 3), 3) && is(fmaxf(3, v), 3));
    EXPECT(is(powf(v, w), 32) && is(powf(v, 3), 8) && is(powf(3, v), 9));
    EXPECT(is(fabs(-v), 2) && is(floorf(w / 2), 2) && is(clamp(w, 0, 3), 3) && is(lerp(v, w, 0.5F), 3.5F));
    EXPECT(dot(v, w) == 10 * count && near(length(v), 2 * sqrtf(count)) && is(normalize(v), 1 / sqrtf(count)));
}

__global__ void vectors(unsigned* tally)
{
    lanes(tally, make_float2(make_int2(2, 2)), 2);
    lanes(tally, make_float3(2.0F), 3);
    lanes(tally, make_float4(2.0F), 4);
    EXPECT(near(make_float4(cross(make_float3(1, 2, 3), make_float3(make_float4(4, 5, 6, 7))), 9), -3, 6, -3, 9));
    EXPECT(clamp(5.0F, 0, 3) == 3 && lerp(2.0F, 4.0F, 0.25F) == 2.5F && near(smoothstep(0, 4, 1), 5 / 32.0F));
    finish(tally);
}

/// The camera faces a wall through the origin, which covers the middle of the frame.
__global__ void cameras(unsigned* tally, Input scene, Input depth, Input stencil, Matrix projection, Matrix inverse,
                        Matrix view, Matrix shift)
{
    const int2 corner = make_int2(0, 0);
    const int2 middle = make_int2(scene.width / 2, scene.height / 2);
    const float4 v = make_float4(1, 2, 3, 1);
    EXPECT(near(scene.read(corner), 0.25F, 0.5F, 0.75F, 1) && depth.read(corner).x == 1 && stencil.read(corner).x == 0);
    EXPECT(shift.m[12] == 10 && near(shift * v, 11, 22, 33, 1) && near(inverse * (projection * v), 1, 2, 3, 1));
    EXPECT(near(osgCuda::eyePosition(depth, middle, inverse).z / (view * make_float4(0, 0, 0, 1)).z, 1));
    finish(tally);
}

__global__ void pixels(unsigned* tally, Input grey, Input pair, Input triple, Input stretched, Input moved, Input bytes)
{
    const int2 p = osgCuda::pixel();
    const float value = 2.5F * (p.x + 4 * p.y) + 2;
    EXPECT(near(grey.read(p), value, value, value, 1));
    EXPECT(near(pair.read(p), p.x + 1, p.y + 2, 0, 1));
    EXPECT(near(triple.read(p), 5, 4, 3, 1));
    EXPECT(stretched.width == 8 && stretched.height == 4 && near(stretched.read(make_int2(1, 1)).x, 1.25F));
    EXPECT(near(moved.read(p), 11, 22, 33, 1) && near(bytes.read(p), 0, 1, 2, 255));
    finish(tally);
}
