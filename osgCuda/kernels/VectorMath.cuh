// Arithmetic on float2, float3 and float4, lane by lane, and sums of int2 for neighbouring pixels.
#pragma once

#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail {

template <class F> OSGCUDA_DEVICE float2 zip(float2 a, float2 b, F f)
{
    return make_float2(f(a.x, b.x), f(a.y, b.y));
}
template <class F> OSGCUDA_DEVICE float3 zip(float3 a, float3 b, F f)
{
    return make_float3(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z));
}
template <class F> OSGCUDA_DEVICE float4 zip(float4 a, float4 b, F f)
{
    return make_float4(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w));
}

} // namespace osgCuda::detail

OSGCUDA_DEVICE float2 make_float2(float s)
{
    return make_float2(s, s);
}
OSGCUDA_DEVICE float3 make_float3(float s)
{
    return make_float3(s, s, s);
}
OSGCUDA_DEVICE float4 make_float4(float s)
{
    return make_float4(s, s, s, s);
}
OSGCUDA_DEVICE float2 make_float2(int2 v)
{
    return make_float2(float(v.x), float(v.y));
}
OSGCUDA_DEVICE float3 make_float3(float4 v)
{
    return make_float3(v.x, v.y, v.z);
}
OSGCUDA_DEVICE float4 make_float4(float3 v, float w)
{
    return make_float4(v.x, v.y, v.z, w);
}

OSGCUDA_DEVICE int2 operator+(int2 a, int2 b)
{
    return make_int2(a.x + b.x, a.y + b.y);
}
OSGCUDA_DEVICE int2 operator-(int2 a, int2 b)
{
    return make_int2(a.x - b.x, a.y - b.y);
}

OSGCUDA_DEVICE float dot(float2 a, float2 b)
{
    return a.x * b.x + a.y * b.y;
}
OSGCUDA_DEVICE float dot(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
OSGCUDA_DEVICE float dot(float4 a, float4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

OSGCUDA_DEVICE float3 cross(float3 a, float3 b)
{
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

OSGCUDA_DEVICE float clamp(float v, float low, float high)
{
    return fminf(fmaxf(v, low), high);
}
OSGCUDA_DEVICE float lerp(float a, float b, float t)
{
    return a + (b - a) * t;
}

OSGCUDA_DEVICE float smoothstep(float from, float to, float v)
{
    const float t = clamp((v - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

// Overloads, not templates, so that ints and doubles convert to the float operand.
#define OSGCUDA_LANEWISE(V, name, expression)                                                                          \
    OSGCUDA_DEVICE V name(V a, V b)                                                                                    \
    {                                                                                                                  \
        return osgCuda::detail::zip(a, b, [](float x, float y) { return expression; });                                \
    }                                                                                                                  \
    OSGCUDA_DEVICE V name(V a, float b)                                                                                \
    {                                                                                                                  \
        return name(a, make_##V(b));                                                                                   \
    }                                                                                                                  \
    OSGCUDA_DEVICE V name(float a, V b)                                                                                \
    {                                                                                                                  \
        return name(make_##V(a), b);                                                                                   \
    }

#define OSGCUDA_OPERATOR(V, op, assign)                                                                                \
    OSGCUDA_LANEWISE(V, operator op, x op y)                                                                           \
    OSGCUDA_DEVICE V& operator assign(V& a, V b)                                                                       \
    {                                                                                                                  \
        return a = a op b;                                                                                             \
    }                                                                                                                  \
    OSGCUDA_DEVICE V& operator assign(V& a, float b)                                                                   \
    {                                                                                                                  \
        return a = a op b;                                                                                             \
    }

#define OSGCUDA_VECTOR(V)                                                                                              \
    OSGCUDA_OPERATOR(V, +, +=)                                                                                         \
    OSGCUDA_OPERATOR(V, -, -=)                                                                                         \
    OSGCUDA_OPERATOR(V, *, *=)                                                                                         \
    OSGCUDA_OPERATOR(V, /, /=)                                                                                         \
    OSGCUDA_LANEWISE(V, fminf, fminf(x, y))                                                                            \
    OSGCUDA_LANEWISE(V, fmaxf, fmaxf(x, y))                                                                            \
    OSGCUDA_LANEWISE(V, powf, powf(x, y))                                                                              \
    OSGCUDA_DEVICE V operator-(V v)                                                                                    \
    {                                                                                                                  \
        return v * -1.0F;                                                                                              \
    }                                                                                                                  \
    OSGCUDA_DEVICE V fabs(V v)                                                                                         \
    {                                                                                                                  \
        return osgCuda::detail::zip(v, v, [](float x, float) { return fabsf(x); });                                    \
    }                                                                                                                  \
    OSGCUDA_DEVICE V floorf(V v)                                                                                       \
    {                                                                                                                  \
        return osgCuda::detail::zip(v, v, [](float x, float) { return floorf(x); });                                   \
    }                                                                                                                  \
    OSGCUDA_DEVICE V clamp(V v, float low, float high)                                                                 \
    {                                                                                                                  \
        return fminf(fmaxf(v, low), high);                                                                             \
    }                                                                                                                  \
    OSGCUDA_DEVICE V lerp(V a, V b, float t)                                                                           \
    {                                                                                                                  \
        return a + (b - a) * t;                                                                                        \
    }                                                                                                                  \
    OSGCUDA_DEVICE float length(V v)                                                                                   \
    {                                                                                                                  \
        return sqrtf(dot(v, v));                                                                                       \
    }                                                                                                                  \
    OSGCUDA_DEVICE V normalize(V v)                                                                                    \
    {                                                                                                                  \
        return v / length(v);                                                                                          \
    }

OSGCUDA_VECTOR(float2)
OSGCUDA_VECTOR(float3)
OSGCUDA_VECTOR(float4)

#undef OSGCUDA_VECTOR
#undef OSGCUDA_OPERATOR
#undef OSGCUDA_LANEWISE
