#include "support/Window.h"

#include "support/Host.h"

#include <osgCuda/HeadlessContext>

#define EGL_NO_X11
#include <EGL/egl.h>

#include <array>
#include <stdexcept>
#include <utility>

osg::ref_ptr<Window::Traits> Window::traits(int width, int height)
{
    osg::ref_ptr<Traits> made = new Traits;
    made->width = width;
    made->height = height;
    return made;
}

Window::Window(Traits* traits, bool embedded) : _embedded(embedded)
{
    _traits = traits;
    EGLint id = 0;
    {
        const osg::ref_ptr<osgCuda::HeadlessContext> model = new osgCuda::HeadlessContext(1, 1);
        if (!model->realize() || !model->makeCurrent())
            throw std::runtime_error(model->getError());
        _display = eglGetCurrentDisplay();
        eglQueryContext(_display, eglGetCurrentContext(), EGL_CONFIG_ID, &id);
    }
    const std::array<EGLint, 3> wanted{EGL_CONFIG_ID, id, EGL_NONE};
    EGLConfig config = nullptr;
    eglChooseConfig(_display, wanted.data(), &config, 1, &id);
    const std::array<EGLint, 5> size{EGL_WIDTH, traits->width, EGL_HEIGHT, traits->height, EGL_NONE};
    _surface = eglCreatePbufferSurface(_display, config, size.data());

    const bool needs45 = backendUnderTest() == osgCuda::Backend::Gl; // NVIDIA gives no more than is asked for.
    const std::array<EGLint, 7> core{EGL_CONTEXT_MAJOR_VERSION,
                                     needs45 ? 4 : 3,
                                     EGL_CONTEXT_MINOR_VERSION,
                                     needs45 ? 5 : 3,
                                     EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                     EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                     EGL_NONE};
    const auto* shared = static_cast<const Window*>(traits->sharedContext.get());
    _context = eglCreateContext(_display, config, shared != nullptr ? shared->_context : nullptr,
                                traits->glContextProfileMask == 1 ? core.data() : nullptr);
    if (_context == nullptr)
        throw std::runtime_error("EGL makes no such context");

    setState(new osg::State);
    getState()->setGraphicsContext(this);
    getState()->setContextID(shared != nullptr ? shared->getState()->getContextID() : createNewContextID());
    if (shared != nullptr)
        incrementContextIDUsageCount(getState()->getContextID());
}

bool Window::bind(bool current) const
{
    void* surface = current ? _surface : nullptr;
    return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
           eglMakeCurrent(_display, surface, surface, current ? _context : nullptr) == EGL_TRUE;
}

void Window::closeImplementation()
{
    if (_context == nullptr)
        return;
    if (eglGetCurrentContext() == _context)
        bind(false);
    eglDestroyContext(_display, std::exchange(_context, nullptr));
    eglDestroySurface(_display, _surface);
}
