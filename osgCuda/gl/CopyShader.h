#pragma once

#include "gl/Compute.h"

namespace osgCuda::detail::gl {

/// A compute shader that copies between an image and its staging texture, in either direction. Needs GL 4.3.
class CopyShader
{
public:
    static bool isAvailable();
    /// Whether a shader can store to the image.
    static bool canWrite(const GlImage& image);

    /// Throws Error.
    CopyShader(const GlImage& from, const GlImage& to);

    /// For images of the kinds that the constructor saw.
    void run(const GlImage& from, const GlImage& to) const;

private:
    ComputeProgram _program;
    PlainSampler _sampler;
};

} // namespace osgCuda::detail::gl
