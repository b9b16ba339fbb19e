// tex2D and surfaces. What a GPU would misread or trap on ends the launch with a message.
#pragma once

#include <osgCuda/kernels/Signature.cuh>
#include <osgCuda/kernels/Texel.h>
#include <osgCuda/kernels/cpu/Module.h>

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace osgCuda::detail {

inline unsigned char* pixelAddress(const ImageView& image, int x, int y, int bytes)
{
    return reinterpret_cast<unsigned char*>(image.handle) + (long(y) * image.width + x) * bytes;
}

inline PixelBits loadBits(const ImageView& image, int x, int y)
{
    PixelBits bits{};
    switch (pixelBytes(image.format)) { // Constant sizes make these single moves.
    case 1: memcpy(&bits, pixelAddress(image, x, y, 1), 1); break;
    case 2: memcpy(&bits, pixelAddress(image, x, y, 2), 2); break;
    case 4: memcpy(&bits, pixelAddress(image, x, y, 4), 4); break;
    case 8: memcpy(&bits, pixelAddress(image, x, y, 8), 8); break;
    default: memcpy(&bits, pixelAddress(image, x, y, 16), 16);
    }
    return bits;
}

inline const CpuObject& objectOf(unsigned long long handle, bool surface, ImageKind kind = ImageKind::Flat)
{
    const auto& object = *reinterpret_cast<const CpuObject*>(handle);
    if (object.isSurface != surface)
        stop("%s", surface
                       ? "a texture object is used as a surface; list the image as output, or pass it as surface:NAME"
                       : "a surface object is used as a texture; pass the image as texture:NAME, and write another");
    if (object.image.kind != kind && !(surface && object.image.kind >= ImageKind::Array && kind >= ImageKind::Array))
        stop("%s", "the call is for another kind of image: 2D, 3D, layered or cube map");
    return object;
}

/// -1 for the border.
inline int wrapped(long i, int size, CpuWrap wrap)
{
    if (i >= 0 && i < size)
        return int(i);
    const long period = wrap == CpuWrap::Mirror ? 2L * size : size;
    const long inPeriod = (i % period + period) % period;
    switch (wrap) {
    case CpuWrap::Repeat: return int(inPeriod);
    case CpuWrap::Mirror: return int(inPeriod < size ? inPeriod : period - 1 - inPeriod);
    case CpuWrap::Border: return -1;
    default: return i < 0 ? 0 : size - 1;
    }
}

inline PixelBits texelBits(const CpuObject& texture, long x, long y)
{
    const int column = wrapped(x, texture.image.width, texture.wrap);
    const int row = wrapped(y, texture.image.height, texture.wrap);
    return column < 0 || row < 0 ? PixelBits{} : loadBits(texture.image, column, row);
}

/// A coordinate in 256ths of a pixel, which is all that the texture unit keeps.
inline long fixedPoint(const CpuObject& texture, float coordinate, int size)
{
    const double pixels = double(limit(coordinate, -0x1p30F, 0x1p30F)) * (texture.normalizedCoordinates ? size : 1);
    return long(floor(texture.linearFilter ? pixels * 256 - 127.5 : pixels * 256));
}

__attribute__((noinline)) inline Texel sampleFloats(const CpuObject& texture, long x, long y)
{
    Element element = texture.image.format.element;
    if (isInteger(element))
        element = elementBytes(element) == 1 ? (isSigned(element) ? Element::Snorm8 : Element::Unorm8)
                                             : (isSigned(element) ? Element::Snorm16 : Element::Unorm16);
    Texel sum{{-0.0F, -0.0F, -0.0F, -0.0F}};
    for (int corner = 0; corner < (texture.linearFilter ? 4 : 1); ++corner) {
        const long right = corner % 2;
        const long up = corner / 2;
        const long weight =
            texture.linearFilter ? (right ? x & 255 : 256 - (x & 255)) * (up ? y & 255 : 256 - (y & 255)) : 65536;
        const PixelBits bits = texelBits(texture, (x >> 8) + right, (y >> 8) + up);
        for (int i = 0; i < storedChannels(texture.image.format.layout) && weight != 0; ++i)
            sum.channel[i] +=
                decodeChannel(channelBits(bits, elementBytes(element), i), element) * (float(weight) / 65536);
    }
    return sum;
}

inline unsigned integerChannel(const PixelBits& bits, Element element, int channel)
{
    const int unused = 32 - 8 * elementBytes(element);
    const unsigned raw = channelBits(bits, elementBytes(element), channel);
    return isSigned(element) ? unsigned(int(raw << unused) >> unused) : raw;
}

template <class T> void checkTextureType(const CpuObject& texture)
{
    const Format format = texture.image.format;
    const bool floats = isFloat(format.element) || texture.normalizedRead;
    const int bytes = int(sizeof(T) / Traits<T>::lanes);
    if (int(Traits<T>::lanes) == storedChannels(format.layout) && floats == (Traits<T>::scalar == Scalar::Float) &&
        (floats || bytes >= elementBytes(format.element)))
        return;
    stop("tex2D reads %u x %d-bit %s, but the texture gives %d x %d-bit %s%s", Traits<T>::lanes, 8 * bytes,
         Traits<T>::scalar == Scalar::Float ? "float" : "integer", storedChannels(format.layout),
         floats ? 32 : 8 * elementBytes(format.element), floats ? "float" : "integer",
         floats || elementBytes(format.element) == 4 ? "" : "; for floats, set read = \"normalized\"");
}

template <class T> T sampleAs(const CpuObject& texture, float x, float y)
{
    constexpr int lanes = int(Traits<T>::lanes);
    static_assert(lanes != 0 && lanes != 3 && sizeof(T) <= 4 * lanes && Traits<T>::scalar != Scalar::Half,
                  "tex2D reads 1, 2 or 4 floats, or integers of up to 32 bits");

    checkTextureType<T>(texture);
    const long column = fixedPoint(texture, x, texture.image.width);
    const long row = fixedPoint(texture, y, texture.image.height);

    T result;
    if constexpr (Traits<T>::scalar == Scalar::Float) {
        const Texel texel = sampleFloats(texture, column, row);
        memcpy(&result, &texel, sizeof result);
    } else {
        const Element element = texture.image.format.element;
        const PixelBits bits = texelBits(texture, column >> 8, row >> 8);
        for (int i = 0; i < lanes; ++i) {
            const unsigned value = integerChannel(bits, element, i);
            memcpy(reinterpret_cast<char*>(&result) + i * (sizeof result / lanes), &value, sizeof result / lanes);
        }
    }
    return result;
}

/// Null where the access is to be dropped.
template <class T>
T* surfaceAddress(cudaSurfaceObject_t surface, int x, int y, cudaSurfaceBoundaryMode mode,
                  ImageKind kind = ImageKind::Flat, int z = 0)
{
    const ImageView& image = objectOf(surface, true, kind).image;
    const int size = int(sizeof(T));
    const int pitch = image.width * pixelBytes(image.format);
    if (x % size != 0)
        stop("a surface access of %d bytes at x = %d is misaligned; x counts bytes, not pixels", size, x);
    if (x < 0 || x > pitch - size || y < 0 || y >= image.height) {
        if (mode == cudaBoundaryModeTrap)
            stop("a surface access at pixel (%d, %d) is outside the %dx%d image", x / pixelBytes(image.format), y,
                 image.width, image.height);
        if (mode == cudaBoundaryModeZero || pitch < size)
            return nullptr;
        x = max(0, min(x, (pitch / size - 1) * size));
        y = max(0, min(y, image.height - 1));
    }
    if (unsigned(z) >= unsigned(image.depth)) {
        if (mode == cudaBoundaryModeTrap)
            stop("a surface access in slice %d is outside the image, which has %d", z, image.depth);
        if (mode == cudaBoundaryModeZero)
            return nullptr;
        z = max(0, min(z, image.depth - 1));
    }
    return reinterpret_cast<T*>(pixelAddress(image, 0, z * image.height + y, pixelBytes(image.format)) + x);
}

} // namespace osgCuda::detail

template <class T> T tex2D(cudaTextureObject_t object, float x, float y)
{
    return osgCuda::detail::sampleAs<T>(osgCuda::detail::objectOf(object, false), x, y);
}

template <class T> void tex2D(T* result, cudaTextureObject_t object, float x, float y)
{
    *result = tex2D<T>(object, x, y);
}

template <class T>
T surf2Dread(cudaSurfaceObject_t surface, int x, int y, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)
{
    T value{};
    if (const void* address = osgCuda::detail::surfaceAddress<T>(surface, x, y, mode))
        memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void surf2Dread(T* value, cudaSurfaceObject_t surface, int x, int y,
                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)
{
    *value = surf2Dread<T>(surface, x, y, mode);
}

template <class T>
void surf2Dwrite(T value, cudaSurfaceObject_t surface, int x, int y,
                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)
{
    if (void* address = osgCuda::detail::surfaceAddress<T>(surface, x, y, mode))
        memcpy(address, &value, sizeof value);
}
