#include "support/Framebuffer.h"

#include <osgCuda/HeadlessContext>

namespace {

GLuint makeFramebuffer(const FramebufferKind& kind, int samples)
{
    GLuint name = 0;
    glGenFramebuffers(1, &name);
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    const bool stencil = kind.depth == GL_DEPTH24_STENCIL8 || kind.depth == GL_DEPTH32F_STENCIL8;
    for (const auto& [attachment, format] :
         {std::pair<GLenum, GLenum>(GL_COLOR_ATTACHMENT0, kind.colour),
          {stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT, kind.depth}}) {
        GLuint buffer = 0;
        glGenRenderbuffers(1, &buffer);
        glBindRenderbuffer(GL_RENDERBUFFER, buffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, Toolkit::side, Toolkit::side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
    }
    REQUIRE(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE);
    glClear(GL_COLOR_BUFFER_BIT);
    return name;
}

} // namespace

class Toolkit::Reader : public osg::GraphicsContext::SwapCallback
{
public:
    explicit Reader(const FramebufferKind& kind)
        : _resolved(makeFramebuffer(kind, 0)), drawn(makeFramebuffer(kind, kind.samples))
    {
    }

    void swapBuffersImplementation(osg::GraphicsContext* /*context*/) override
    {
        if (++_frames == 3) {
            glBindFramebuffer(GL_READ_FRAMEBUFFER, drawn);
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, _resolved);
            glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            glBindFramebuffer(GL_READ_FRAMEBUFFER, _resolved);
            std::vector<float> pixels(std::size_t{4} * side * side);
            glReadPixels(0, 0, side, side, GL_RGBA, GL_FLOAT, pixels.data());
            third.set_value(pixels);
        }
        glBindFramebuffer(GL_FRAMEBUFFER, drawn);
    }

private:
    int _frames = 0;
    GLuint _resolved;

public:
    const GLuint drawn;
    std::promise<std::vector<float>> third;
};

Toolkit::Toolkit(const FramebufferKind& kind) : _context(new osgCuda::HeadlessContext(side, side))
{
    REQUIRE((_context->realize() && _context->makeCurrent()));
    const osg::ref_ptr<Reader> reader = new Reader(kind);
    _third = reader->third.get_future();
    _context->setSwapCallback(reader);
    _context->setDefaultFboId(kind.announced ? reader->drawn : 0);
    _context->releaseContext();
}

std::vector<float> Toolkit::thirdFrame(Rig& rig) const
{
    rig.viewer.realize(); // The context is, but the viewer's threads are not yet started.
    rig.frames(3);
    REQUIRE(_third.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
    return _third.get();
}
