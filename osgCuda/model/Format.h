#pragma once

#include <osgCuda/Error.h>
#include <osgCuda/kernels/Texel.h>

#include <cstddef>
#include <string>

namespace osgCuda::detail {

constexpr int maxImageSide = 32768;
/// Of a volume's sides, and of an array's layers: what every GL has.
constexpr int maxDepth = 2048;
constexpr std::size_t maxVoxels = std::size_t{1} << 30U;

/// An image's size and format. Its rows and slices are always tightly packed.
struct Shape
{
    int width = 0;
    int height = 0;
    Format format;
    int depth = 1;
    ImageKind kind = ImageKind::Flat;

    bool isFlat() const { return kind == ImageKind::Flat; }
    std::size_t count() const { return static_cast<std::size_t>(width) * height * depth; }
    std::size_t pitch() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(pixelBytes(format)); }
    std::size_t bytes() const { return count() * static_cast<std::size_t>(pixelBytes(format)); }
    bool empty() const { return width <= 0 || height <= 0; }

    bool operator==(const Shape& o) const
    {
        return width == o.width && height == o.height && format == o.format && depth == o.depth && kind == o.kind;
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }
};

inline bool sameSize(const Shape& a, const Shape& b)
{
    return a.width == b.width && a.height == b.height;
}

/// "64x48", or "64x48x16" if it has slices.
std::string sizeName(const Shape& shape);

/// With its article: "a volume".
const char* kindName(ImageKind kind);

/// GL's name in lower case, such as "rgba16f".
std::string formatName(Format format);

/// Takes any case, with or without "GL_". Throws Error.
Format parseFormat(const std::string& name, const Origin& origin);

/// The same, for what a scene can be rendered into.
Format parseSceneFormat(const std::string& name, const Origin& origin);

/// Its first `size` bytes, over and over.
PixelBits repeated(PixelBits bits, std::size_t size);

/// The channels that mean something: 3 for RGB, where 4 are stored.
int visibleChannels(Layout layout);

} // namespace osgCuda::detail
