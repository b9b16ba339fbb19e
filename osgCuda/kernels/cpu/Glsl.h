// As much of GLSL as the arithmetic of translated PTX is written in.
#pragma once

#define precise
#define NVIDIA false
#define IS_CPU 1
#define FUSES_FMA 1
#define THREAD_OWN static thread_local
#define EACH_REAL(F) F(float) F(double)

namespace ptx {

using int64_t = long;
using uint64_t = unsigned long;
using osgCuda::detail::bitCast;

template <class T> struct Two
{
    T x, y;
    Two(T first, T second) : x(first), y(second) {}
};
using uvec2 = Two<uint>;
using bvec2 = Two<bool>;

struct uvec4
{
    uint x, y, z, w;
    constexpr uvec4(uint a = 0, uint b = 0, uint c = 0, uint d = 0) : x(a), y(b), z(c), w(d) {}
    uint operator[](int i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
};

template <class T> T min(T a, T b)
{
    return b < a ? b : a;
}
template <class T> T max(T a, T b)
{
    return b > a ? b : a;
}
template <class T> T clamp(T a, T low, T high)
{
    return min(max(a, low), high);
}
template <class T> bool isnan(T a)
{
    return __builtin_isnan(a);
}
template <class T> bool isinf(T a)
{
    return __builtin_isinf(a);
}
template <class T> T roundEven(T a)
{
    return rint(a);
}
template <class T> T inversesqrt(T a)
{
    return T(1 / sqrt(double(a)));
}
template <class T> T bitfieldExtract(T a, int start, int bits)
{
    return T(uint(a) << (32 - start - bits)) >> (32 - bits);
}

// clang-format off
inline float uintBitsToFloat(uint a) { return bitCast<float>(a); }
inline float intBitsToFloat(int a) { return bitCast<float>(a); }
inline uint floatBitsToUint(float a) { return bitCast<uint>(a); }
inline int floatBitsToInt(float a) { return bitCast<int>(a); }
inline double uint64BitsToDouble(uint64_t a) { return bitCast<double>(a); }
inline double int64BitsToDouble(int64_t a) { return bitCast<double>(a); }
inline uint64_t doubleBitsToUint64(double a) { return bitCast<uint64_t>(a); }
inline int64_t doubleBitsToInt64(double a) { return bitCast<int64_t>(a); }
inline uint64_t packUint2x32(uvec2 a) { return a.x | uint64_t(a.y) << 32; }
inline Two<float> unpackHalf2x16(uint a) { return {osgCuda::detail::halfToFloat(a), osgCuda::detail::halfToFloat(a >> 16)}; }
inline int bitCount(uint a) { return __popc(a); }
inline uint bitfieldReverse(uint a) { return __brev(a); }
inline int findMSB(uint a) { return 31 - __clz(int(a)); }
inline int findMSB(int a) { return findMSB(uint(a ^ a >> 31)); }
// clang-format on

} // namespace ptx
