#pragma once

#include "model/Format.h"

#include <utility>

namespace osgCuda::detail {

enum class Aspect { Colour, Depth, Stencil };

/// Level 0 of a GL texture, whole or one layer or face of it. Plain numbers, so that gl/ and backend/ can pass it
/// between them without knowing each other. It owns nothing.
struct GlImage
{
    unsigned name = 0;
    unsigned target = 0;
    int layer = 0; ///< Below 0 for all layers or faces.
    Aspect aspect = Aspect::Colour;
    unsigned internalFormat = 0;
    Shape shape;   ///< As kernels see it.
    Format stored; ///< As GL transfers it. The same bytes as shape.format, which a staging texture calls otherwise.

    bool needsStaging = false; ///< Its texels are not laid out as `shape` says: packed, compressed, depth or stencil.
    bool compressed = false;

    /// Images with equal values here share their storage. A GL name does not tell, since names are reused.
    using Storage = std::pair<const void*, bool>;
    Storage storage;
};

/// The start of a GL buffer object, likewise.
struct GlBuffer
{
    unsigned name = 0;
    std::size_t bytes = 0;

    using Storage = std::pair<const void*, std::size_t>;
    Storage storage;
};

} // namespace osgCuda::detail
