#pragma once

#include <osgViewer/GraphicsWindow>

/// What a toolkit gives OSG: a window that can be resized, share its objects or have a core profile, as its traits say.
/// It lives on an EGL pbuffer of its first size, on the device that a HeadlessContext takes.
class Window : public osgViewer::GraphicsWindow
{
public:
    static osg::ref_ptr<Traits> traits(int width, int height);

    /// An embedded one is as in Qt: OSG's calls to make it current do nothing, and the toolkit uses bind().
    explicit Window(Traits* traits, bool embedded = false);

    bool bind(bool current) const;

    bool valid() const override { return _context != nullptr; }
    bool realizeImplementation() override { return true; }
    bool isRealizedImplementation() const override { return valid(); }
    void closeImplementation() override;
    bool makeCurrentImplementation() override { return _embedded || bind(true); }
    bool releaseContextImplementation() override { return _embedded || bind(false); }
    void swapBuffersImplementation() override { glFlush(); }
    void grabFocus() override {}
    void grabFocusIfPointerInWindow() override {}

protected:
    ~Window() override { close(true); }

private:
    bool _embedded;
    void* _display = nullptr;
    void* _surface = nullptr;
    void* _context = nullptr;
};
