// The gl backend's memory and arrays. Where CUDA has an address or a handle, a launch gets that of the object here.
#pragma once

#include "backend/Device.h"
#include "gl/Buffer.h"
#include "gl/Textures.h"

namespace osgCuda::detail {

/// It must be freed with its context current, as all that a runner owns is.
struct GlAllocation final : Allocation
{
    explicit GlAllocation(std::size_t size)
        : Allocation(this), bytes(size), buffer(patternsIn(size) * sizeof(PixelBits), gl::Buffer::Place::Device),
          tally(std::in_place, size)
    {
    }
    explicit GlAllocation(const GlBuffer& foreign) : Allocation(this), bytes(foreign.bytes), buffer(foreign.name) {}

    std::size_t bytes;
    gl::Buffer buffer;
    std::optional<ByteTally> tally;
};

inline const gl::Buffer& bufferOf(const Memory& memory)
{
    return static_cast<const GlAllocation&>(*memory.allocation).buffer;
}

/// A texture in its format's carrier. How it is sampled is part of each shader, so one handle serves for all.
class GlArray : public Array
{
public:
    GlArray(const Shape& shape, GlImage image) : Array(shape), _image(std::move(image)) {}

    const GlImage& image() const { return _image; }

    ImageView input() override { return viewOf(surface()); }
    ImageView output() override { return input(); }
    unsigned long long texture(const Sampling& /*sampling*/) override { return surface(); }
    unsigned long long surface() override { return reinterpret_cast<unsigned long long>(this); }

private:
    GlImage _image;
};

inline const GlImage& imageOf(const Array& array)
{
    return static_cast<const GlArray&>(array).image();
}

} // namespace osgCuda::detail
