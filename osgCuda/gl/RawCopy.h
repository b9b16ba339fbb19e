#pragma once

#include "gl/Buffer.h"
#include "gl/Compute.h"

#include <map>

namespace osgCuda::detail::gl {

/// Copies every bit between a 2D texture that can be an image and packed rows at the start of a buffer. A pixel
/// transfer may convert, and may leave the engine that renders.
class RawCopy
{
public:
    enum class Way { ToBuffer, ToImage };

    /// Throws Error.
    void run(Way way, const GlImage& image, const Buffer& buffer);

private:
    std::map<std::pair<Way, int>, ComputeProgram> _programs; ///< By a pixel's bytes.
};

} // namespace osgCuda::detail::gl
