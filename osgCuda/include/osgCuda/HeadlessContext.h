#pragma once

#include <osgCuda/Export.h>

#include <osg/GraphicsContext>

#include <memory>
#include <string>

namespace osgCuda {

/// A graphics context that needs no window and no X server: an EGL pbuffer with RGBA8, depth and stencil. Give it
/// to a viewer's camera, with a viewport.
class OSGCUDA_EXPORT HeadlessContext : public osg::GraphicsContext
{
public:
    /// Renders on the GPU that CUDA numbers `device`. Failing that, or for -1, it takes the first that works of:
    /// CUDA's GPUs, other GPUs, Mesa's software renderer. If none does, valid() is false.
    HeadlessContext(int width, int height, int device = -1);

    /// Why valid() is false.
    const std::string& getError() const { return _error; }

    bool isSameKindAs(const osg::Object* object) const override;
    const char* libraryName() const override { return "osgCuda"; }
    const char* className() const override { return "HeadlessContext"; }

    bool valid() const override { return _egl != nullptr; }
    bool realizeImplementation() override;
    bool isRealizedImplementation() const override { return _realized; }
    void closeImplementation() override;
    bool makeCurrentImplementation() override;
    bool makeContextCurrentImplementation(osg::GraphicsContext* readContext) override;
    bool releaseContextImplementation() override;
    void bindPBufferToTextureImplementation(GLenum buffer) override;
    void swapBuffersImplementation() override;

protected:
    ~HeadlessContext() override;

private:
    class Egl;
    std::unique_ptr<Egl> _egl;
    std::string _error;
    bool _realized = false;
};

} // namespace osgCuda
