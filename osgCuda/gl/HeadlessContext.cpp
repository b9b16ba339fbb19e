#include <osgCuda/HeadlessContext.h>

#include "base/Errors.h"
#include "gl/Gl.h"
#include "gl/Multisampling.h"

#include <osg/Notify>
#include <osg/State>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>

namespace osgCuda {
namespace {

template <class Function> Function extension(const char* name)
{
    const auto function = reinterpret_cast<Function>(eglGetProcAddress(name));
    if (function == nullptr)
        detail::fail("EGL lacks {}; install libegl1, and libegl-mesa0 or NVIDIA's libEGL_nvidia", name);
    return function;
}

/// Best first. EGL's order is not CUDA's, so each device is asked for its CUDA number.
std::vector<EGLDeviceEXT> rankedDevices(int wanted)
{
    const auto attribute = extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
    const auto string = extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(static_cast<EGLint>(devices.size()), devices.data(),
                                                               &count);
    devices.resize(static_cast<std::size_t>(count));

    const auto rank = [&](EGLDeviceEXT device) -> std::pair<int, EGLAttrib> {
        const char* listed = string(device, EGL_EXTENSIONS);
        const std::string extensions = listed != nullptr ? listed : "";
        EGLAttrib ordinal = 0;
        if (extensions.find("EGL_NV_device_cuda") != std::string::npos &&
            attribute(device, EGL_CUDA_DEVICE_NV, &ordinal) == EGL_TRUE)
            return {ordinal == wanted ? 0 : 1, ordinal};
        return {extensions.find("EGL_MESA_device_software") == std::string::npos ? 2 : 3, 0};
    };
    std::stable_sort(devices.begin(), devices.end(), [&](EGLDeviceEXT a, EGLDeviceEXT b) { return rank(a) < rank(b); });
    return devices;
}

} // namespace

/// The display is never terminated: EGL does not count its users, and other contexts share it.
class HeadlessContext::Egl
{
public:
    Egl(EGLDeviceEXT device, int width, int height)
        : _display(extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(EGL_PLATFORM_DEVICE_EXT,
                                                                                          device, nullptr))
    {
        const std::array<EGLint, 17> wanted{EGL_SURFACE_TYPE,
                                            EGL_PBUFFER_BIT,
                                            EGL_RENDERABLE_TYPE,
                                            EGL_OPENGL_BIT,
                                            EGL_RED_SIZE,
                                            8,
                                            EGL_GREEN_SIZE,
                                            8,
                                            EGL_BLUE_SIZE,
                                            8,
                                            EGL_ALPHA_SIZE,
                                            8,
                                            EGL_DEPTH_SIZE,
                                            24,
                                            EGL_STENCIL_SIZE,
                                            8,
                                            EGL_NONE};
        std::array<EGLConfig, 256> configs{};
        EGLint count = 0;
        if (eglInitialize(_display, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
            eglChooseConfig(_display, wanted.data(), configs.data(), configs.size(), &count) == EGL_FALSE)
            detail::fail("EGL does not start (error {:#x})", eglGetError());

        const auto value = [&](EGLConfig config, EGLint name) {
            EGLint result = 0;
            eglGetConfigAttrib(_display, config, name, &result);
            return result;
        };
        // EGL lists deeper colour first.
        const auto* config = std::find_if(configs.data(), configs.data() + count,
                                          [&](EGLConfig c) { return value(c, EGL_RED_SIZE) == 8; });
        if (config == configs.data() + count)
            detail::fail("EGL has no RGBA8 pbuffer with depth and stencil");
        if (width > value(*config, EGL_MAX_PBUFFER_WIDTH) || height > value(*config, EGL_MAX_PBUFFER_HEIGHT))
            detail::fail("the device renders at most {}x{}", value(*config, EGL_MAX_PBUFFER_WIDTH),
                         value(*config, EGL_MAX_PBUFFER_HEIGHT));

        const std::array<EGLint, 5> size{EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
        _surface = eglCreatePbufferSurface(_display, *config, size.data());
        _context = _surface != nullptr ? eglCreateContext(_display, *config, nullptr, nullptr) : nullptr;
        if (_context == nullptr) {
            const EGLint error = eglGetError();
            eglDestroySurface(_display, _surface);
            detail::fail("EGL makes no context (error {:#x})", error);
        }
    }

    Egl(const Egl&) = delete;
    Egl& operator=(const Egl&) = delete;

    ~Egl()
    {
        if (eglGetCurrentContext() == _context)
            release();
        eglDestroyContext(_display, _context);
        eglDestroySurface(_display, _surface);
    }

    // The API is a setting of each thread, and OSG moves contexts between threads.
    bool makeCurrent(const Egl& read) const
    {
        return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
               eglMakeCurrent(_display, _surface, read._surface, _context) == EGL_TRUE;
    }

    bool release() const
    {
        return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
               eglMakeCurrent(_display, nullptr, nullptr, nullptr) == EGL_TRUE;
    }

private:
    EGLDisplay _display;
    EGLSurface _surface = nullptr;
    EGLContext _context = nullptr;
};

HeadlessContext::HeadlessContext(int width, int height, int device)
{
    _traits = new Traits;
    _traits->width = width;
    _traits->height = height;
    _traits->alpha = _traits->stencil = 8;
    _traits->pbuffer = true;
    _traits->doubleBuffer = false;

    std::string cause;
    try {
        if (width < 1 || height < 1)
            detail::fail("the size must be at least 1x1");
        for (EGLDeviceEXT candidate : rankedDevices(device)) {
            try {
                _egl = std::make_unique<Egl>(candidate, width, height);
                break;
            } catch (const Error& error) {
                cause = cause.empty() ? error.what() : cause;
            }
        }
    } catch (const Error& error) {
        cause = error.what();
    }
    if (!_egl) {
        _error = fmt::format(
            "cannot render {}x{} without a window: {}", width, height,
            cause.empty() ? "EGL lists no device; install libegl-mesa0 and libgl1-mesa-dri, or NVIDIA's libEGL_nvidia"
                          : cause);
        return;
    }
    setState(new osg::State);
    getState()->setGraphicsContext(this);
    getState()->setContextID(createNewContextID());
}

HeadlessContext::~HeadlessContext()
{
    close(true);
}

bool HeadlessContext::isSameKindAs(const osg::Object* object) const
{
    return dynamic_cast<const HeadlessContext*>(object) != nullptr;
}

bool HeadlessContext::realizeImplementation()
{
    _realized = valid();
    return _realized;
}

void HeadlessContext::closeImplementation()
{
    _egl.reset();
    _realized = false;
}

bool HeadlessContext::makeCurrentImplementation()
{
    if (!_egl || !_egl->makeCurrent(*_egl))
        return false;
    getState()->initializeExtensionProcs();
    detail::gl::mendMultisampling(getState()->getContextID());
    return true;
}

bool HeadlessContext::makeContextCurrentImplementation(osg::GraphicsContext* readContext)
{
    const auto* read = dynamic_cast<const HeadlessContext*>(readContext);
    return _egl && read != nullptr && read->_egl && _egl->makeCurrent(*read->_egl);
}

bool HeadlessContext::releaseContextImplementation()
{
    return _egl && _egl->release();
}

void HeadlessContext::bindPBufferToTextureImplementation(GLenum /*buffer*/)
{
    OSG_WARN << "osgCuda: a HeadlessContext cannot be bound as a texture; render into a FRAME_BUFFER_OBJECT"
             << std::endl;
}

void HeadlessContext::swapBuffersImplementation()
{
    detail::gl::flush();
}

} // namespace osgCuda
