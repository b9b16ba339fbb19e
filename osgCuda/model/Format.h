#pragma once

#include <osgCuda/Error.h>
#include <osgCuda/kernels/Texel.h>

#include <cstddef>
#include <string>

namespace osgCuda::detail {

constexpr int maxImageSide = 32768;

/// An image's size and format. Its rows are always tightly packed.
struct Shape
{
    int width = 0;
    int height = 0;
    Format format;

    std::size_t pitch() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(pixelBytes(format)); }
    std::size_t bytes() const { return pitch() * static_cast<std::size_t>(height); }
    bool empty() const { return width <= 0 || height <= 0; }

    bool operator==(const Shape& o) const { return width == o.width && height == o.height && format == o.format; }
    bool operator!=(const Shape& other) const { return !(*this == other); }
};

inline bool sameSize(const Shape& a, const Shape& b)
{
    return a.width == b.width && a.height == b.height;
}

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
