#pragma once

#include "support/Rig.h"

#include <future>

/// What a toolkit draws a widget into.
struct FramebufferKind
{
    GLenum colour = GL_RGBA8;
    GLenum depth = GL_DEPTH24_STENCIL8;
    int samples = 0;
    bool announced = true; ///< With setDefaultFboId.
};

/// A context of 24x24 with a framebuffer of that kind bound, as a toolkit leaves it. It reads each frame as it ends, on
/// whatever thread that is.
class Toolkit
{
public:
    static constexpr int side = 24;

    explicit Toolkit(const FramebufferKind& kind);

    osg::GraphicsContext* context() const { return _context; }
    /// Draws until the third frame is there, and returns its stored RGBA, resolved.
    std::vector<float> thirdFrame(Rig& rig) const;

private:
    class Reader;

    osg::ref_ptr<osg::GraphicsContext> _context;
    std::shared_future<std::vector<float>> _third;
};
