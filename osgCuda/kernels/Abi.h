// What the library and compiled kernels must agree on. Plain C++ without includes: the host compiler, NVRTC and the
// cpu backend all read it. Users' precompiled kernels hold these numbers and layouts, so only ever append.
#pragma once

#ifdef __CUDACC__
#define OSGCUDA_DEVICE __device__ __forceinline__
#else
#define OSGCUDA_DEVICE inline
#endif

namespace osgCuda::detail {

/// How one channel is stored.
enum class Element : unsigned char {
    Unorm8,
    Snorm8,
    Srgb8,
    Uint8,
    Int8,
    Unorm16,
    Snorm16,
    Half,
    Uint16,
    Int16,
    Float,
    Uint32,
    Int32
};

/// What the stored channels mean. RGB is stored as four, since CUDA has no arrays of three.
enum class Layout : unsigned char { R, Luminance, Alpha, Intensity, RG, LuminanceAlpha, RGB, RGBA };

struct Format
{
    Element element = Element::Unorm8;
    Layout layout = Layout::RGBA;
};

OSGCUDA_DEVICE bool operator==(Format a, Format b)
{
    return a.element == b.element && a.layout == b.layout;
}
OSGCUDA_DEVICE bool operator!=(Format a, Format b)
{
    return !(a == b);
}

OSGCUDA_DEVICE constexpr int elementBytes(Element e)
{
    return e <= Element::Int8 ? 1 : e <= Element::Int16 ? 2 : 4;
}
OSGCUDA_DEVICE constexpr int storedChannels(Layout l)
{
    return l <= Layout::Intensity ? 1 : l <= Layout::LuminanceAlpha ? 2 : 4;
}
OSGCUDA_DEVICE int pixelBytes(Format f)
{
    return elementBytes(f.element) * storedChannels(f.layout);
}

OSGCUDA_DEVICE constexpr bool isFloat(Element e)
{
    return e == Element::Half || e == Element::Float;
}
OSGCUDA_DEVICE constexpr bool isUnsignedInteger(Element e)
{
    return e == Element::Uint8 || e == Element::Uint16 || e == Element::Uint32;
}
OSGCUDA_DEVICE constexpr bool isSignedInteger(Element e)
{
    return e == Element::Int8 || e == Element::Int16 || e == Element::Int32;
}
OSGCUDA_DEVICE constexpr bool isInteger(Element e)
{
    return isUnsignedInteger(e) || isSignedInteger(e);
}
OSGCUDA_DEVICE constexpr bool isSigned(Element e)
{
    return isSignedInteger(e) || e == Element::Snorm8 || e == Element::Snorm16;
}

/// The last three have slices: a volume's, an array's layers, or a cube's six faces in GL's order.
enum class ImageKind : unsigned char { Flat, Volume, Array, Cube };

/// The data of an Input or Output.
struct ImageView
{
    /// On CUDA an Input's texture object or an Output's surface object; on the cpu the address of packed rows.
    unsigned long long handle;
    int width;
    int height;
    Format format;
    bool zeroToOne; ///< Read as depth, its values are z in clip space. It lies in padding, which older binaries skip.
    ImageKind kind = ImageKind::Flat; ///< As the next does.
    int depth = 1;
};

enum class Scalar : unsigned char {
    None,
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Half,
    Float,
    Double
};

/// The references are those of kernels/References.cuh. A texture's `scalar` and `lanes` are those of its texels.
enum class TypeKind : unsigned char {
    Other,
    Number,
    Pointer,
    Input,
    Output,
    Matrix,
    Surface,
    Texture1d,
    Texture2d,
    OtherTexture,
    Buffer
};

/// A kernel parameter's type as one integer, which survives in a mangled name. For a pointer, `scalar`, `lanes` and
/// `bytes` describe what it points to, as for a Buffer. An Input or Output of 3 lanes is a volume's.
constexpr unsigned long long typeCode(TypeKind kind, Scalar scalar, unsigned lanes, unsigned long long bytes)
{
    return static_cast<unsigned>(kind) | static_cast<unsigned>(scalar) << 8U | lanes << 16U | bytes << 24U;
}

} // namespace osgCuda::detail
