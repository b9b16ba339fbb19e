// Ways to invert one RGBA8 texture into another without osgCuda. Each returns what a draw callback would do.
#pragma once

#include "Bench.h"
#include "HandWritten.h"

using Work = std::function<void()>;

/// Holds the CUDA objects of all that it makes, so it must outlive them.
class Inverters
{
public:
    explicit Inverters(Stage& stage);

    /// Registers once, maps both textures in one call, and keeps its texture and surface objects. A thread takes one
    /// pixel, or with `wide` 16 bytes.
    Work interop(osg::Texture2D& in, osg::Texture2D& out, bool wide);
    Work pixelBuffers(osg::Texture2D& in, osg::Texture2D& out);
    /// Through pinned memory.
    Work hostMemory(osg::Texture2D& in, osg::Texture2D& out);
    /// With no CUDA at all.
    Work computeShader(osg::Texture2D& in, osg::Texture2D& out);

private:
    GLuint nameOf(const osg::Texture2D& texture) const;
    /// Maps, does the work and unmaps. The first time it waits, since a fault must show before the unmap.
    Work mapping(std::array<CUgraphicsResource, 2> resources, Work work);
    void invertMemory(CUdeviceptr in, CUdeviceptr out, std::size_t bytes) const;

    unsigned _contextID;
    HandWritten _cuda;
    CUfunction _linear = _cuda.kernel("linear");
};
