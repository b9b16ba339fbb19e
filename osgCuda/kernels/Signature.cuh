// Lets the compiler tell a kernel's parameter types, so that nobody parses C++: they become the integers in the
// mangled name of osgcuda_signature<Index, signatureOf(...)>.
#pragma once

#include <osgCuda/kernels/Abi.h>

struct __half;

namespace osgCuda {
struct Input;
struct Output;
struct Matrix;
struct InputVolume;
struct OutputVolume;
template <class T> struct Buffer;
} // namespace osgCuda

namespace osgCuda::detail {

template <Scalar S, unsigned Lanes> struct Numbers
{
    static constexpr TypeKind kind = Lanes > 0 ? TypeKind::Number : TypeKind::Other;
    static constexpr Scalar scalar = S;
    static constexpr unsigned lanes = Lanes;
};

template <TypeKind Kind, unsigned Lanes = 0> struct Ours : Numbers<Scalar::None, Lanes>
{
    static constexpr TypeKind kind = Kind;
};

template <class T, bool = __is_enum(T)> struct Traits : Numbers<Scalar::None, 0>
{
};
template <class T> struct Traits<T, true> : Traits<__underlying_type(T)>
{
};
template <> struct Traits<Input> : Ours<TypeKind::Input>
{
};
template <> struct Traits<Output> : Ours<TypeKind::Output>
{
};
template <> struct Traits<InputVolume> : Ours<TypeKind::Input, 3>
{
};
template <> struct Traits<OutputVolume> : Ours<TypeKind::Output, 3>
{
};
template <> struct Traits<Matrix> : Ours<TypeKind::Matrix>
{
};
template <> struct Traits<bool> : Numbers<Scalar::Bool, 1>
{
};
template <> struct Traits<char> : Numbers<Scalar::Int8, 1>
{
};
template <> struct Traits<__half> : Numbers<Scalar::Half, 1>
{
};

#define OSGCUDA_FAMILY(Type, prefix, scalar)                                                                           \
    template <> struct Traits<Type> : Numbers<Scalar::scalar, 1>                                                       \
    {                                                                                                                  \
    };                                                                                                                 \
    template <> struct Traits<prefix##1> : Numbers<Scalar::scalar, 1>                                                  \
    {                                                                                                                  \
    };                                                                                                                 \
    template <> struct Traits<prefix##2> : Numbers<Scalar::scalar, 2>                                                  \
    {                                                                                                                  \
    };                                                                                                                 \
    template <> struct Traits<prefix##3> : Numbers<Scalar::scalar, 3>                                                  \
    {                                                                                                                  \
    };                                                                                                                 \
    template <> struct Traits<prefix##4> : Numbers<Scalar::scalar, 4>                                                  \
    {                                                                                                                  \
    };

OSGCUDA_FAMILY(signed char, char, Int8)
OSGCUDA_FAMILY(unsigned char, uchar, Uint8)
OSGCUDA_FAMILY(short, short, Int16)
OSGCUDA_FAMILY(unsigned short, ushort, Uint16)
OSGCUDA_FAMILY(int, int, Int32)
OSGCUDA_FAMILY(unsigned, uint, Uint32)
OSGCUDA_FAMILY(long, long, Int64)
OSGCUDA_FAMILY(unsigned long, ulong, Uint64)
OSGCUDA_FAMILY(long long, longlong, Int64)
OSGCUDA_FAMILY(unsigned long long, ulonglong, Uint64)
OSGCUDA_FAMILY(float, float, Float)
OSGCUDA_FAMILY(double, double, Double)
#undef OSGCUDA_FAMILY

/// 0 for void and for incomplete types.
template <class T, class = decltype(sizeof(0))> constexpr unsigned long long bytesOf = 0;
template <class T> constexpr unsigned long long bytesOf<T, decltype(sizeof(T))> = sizeof(T);
template <> constexpr unsigned long long bytesOf<void> = 0;

template <class T, TypeKind Kind = Traits<T>::kind> struct Code
{
    static constexpr unsigned long long value = typeCode(Kind, Traits<T>::scalar, Traits<T>::lanes, bytesOf<T>);
};

template <class T> struct ParameterCode : Code<T>
{
};
template <class T> struct ParameterCode<T*> : Code<T, TypeKind::Pointer>
{
};
template <class T> struct ParameterCode<const T*> : ParameterCode<T*>
{
};

template <class T> struct ParameterCode<Buffer<T>> : Code<T, TypeKind::Buffer>
{
};
template <class T> struct ParameterCode<Buffer<const T>> : ParameterCode<Buffer<T>>
{
};
template <class T> struct ParameterCode<const T> : ParameterCode<T>
{
};
template <class T> struct ParameterCode<T* __restrict__> : ParameterCode<T*>
{
};
template <class T, size_t N> struct ParameterCode<const T[N]> : ParameterCode<T[N]>
{
};
template <class T, size_t N> struct ParameterCode<T[N]>
{
    static constexpr bool isVector = Traits<T>::lanes == 1 && N <= 16;
    static constexpr unsigned long long value = isVector
                                                    ? typeCode(TypeKind::Number, Traits<T>::scalar, N, sizeof(T[N]))
                                                    : typeCode(TypeKind::Other, Scalar::None, 0, sizeof(T[N]));
};

template <class... T> struct Types
{
    using Kernel = void (*)(T...);
};
template <class... T> __device__ Types<T...> parametersOf(void (*)(T...));

template <int N, class List> struct NthOf;
template <int N, class First, class... Rest> struct NthOf<N, Types<First, Rest...>> : NthOf<N - 1, Types<Rest...>>
{
};
template <class First, class... Rest> struct NthOf<0, Types<First, Rest...>>
{
    using Type = First;
};
template <int N, class List> using Nth = typename NthOf<N, List>::Type;

template <unsigned long long...> struct Codes
{
};

/// The parameters, the further types, and the alignments of those as sizes.
template <class... T, class... More>
__device__ Codes<ParameterCode<T>::value..., ParameterCode<More>::value...,
                 typeCode(TypeKind::Other, Scalar::None, 0, alignof(More))...>
    signatureOf(Types<T...>, Types<More...>);

} // namespace osgCuda::detail

template <int Index, class Codes> __global__ void osgcuda_signature() {}
