// CUDA's vector types, with its sizes and alignments.
#pragma once

#define OSGCUDA_VECTORS(T, name)                                                                                       \
    struct name##1                                                                                                     \
    {                                                                                                                  \
        T x;                                                                                                           \
    };                                                                                                                 \
    struct alignas(2 * sizeof(T)) name##2                                                                              \
    {                                                                                                                  \
        T x, y;                                                                                                        \
    };                                                                                                                 \
    struct name##3                                                                                                     \
    {                                                                                                                  \
        T x, y, z;                                                                                                     \
    };                                                                                                                 \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4                                                         \
    {                                                                                                                  \
        T x, y, z, w;                                                                                                  \
    };                                                                                                                 \
    constexpr name##1 make_##name##1(T x)                                                                              \
    {                                                                                                                  \
        return {x};                                                                                                    \
    }                                                                                                                  \
    constexpr name##2 make_##name##2(T x, T y)                                                                         \
    {                                                                                                                  \
        return {x, y};                                                                                                 \
    }                                                                                                                  \
    constexpr name##3 make_##name##3(T x, T y, T z)                                                                    \
    {                                                                                                                  \
        return {x, y, z};                                                                                              \
    }                                                                                                                  \
    constexpr name##4 make_##name##4(T x, T y, T z, T w)                                                               \
    {                                                                                                                  \
        return {x, y, z, w};                                                                                           \
    }

OSGCUDA_VECTORS(signed char, char)
OSGCUDA_VECTORS(unsigned char, uchar)
OSGCUDA_VECTORS(short, short)
OSGCUDA_VECTORS(unsigned short, ushort)
OSGCUDA_VECTORS(int, int)
OSGCUDA_VECTORS(unsigned, uint)
OSGCUDA_VECTORS(long, long)
OSGCUDA_VECTORS(unsigned long, ulong)
OSGCUDA_VECTORS(long long, longlong)
OSGCUDA_VECTORS(unsigned long long, ulonglong)
OSGCUDA_VECTORS(float, float)
OSGCUDA_VECTORS(double, double)
#undef OSGCUDA_VECTORS

struct dim3
{
    unsigned x, y, z;

    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
