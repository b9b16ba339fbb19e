#pragma once

#include <osgCuda/KernelNode>

#include <osg/Texture2D>
#include <osgViewer/Viewer>

#include <functional>
#include <string>
#include <vector>

/// Microseconds, of several batches.
struct Timing
{
    double median = 0;
    double low = 0;
    double high = 0;
};

Timing summarize(std::vector<double> microseconds);

/// Prints a row of the table, with its ratio to `baseline`.
void report(const std::string& what, const Timing& timing, const Timing& baseline);

/// Throws unless the condition holds. Nothing is timed before its output is proven.
void require(bool condition, const std::string& what);

std::vector<unsigned char> randomBytes(std::size_t count);

/// An image that owns a copy of the bytes.
osg::ref_ptr<osg::Image> makeImage(int width, int height, GLenum format, GLenum type, const void* bytes);

/// One headless viewer in which all rivals run, one at a time.
class Stage
{
public:
    Stage();

    /// Its context is always current.
    osg::State& state() { return *_viewer.getCamera()->getGraphicsContext()->getState(); }

    /// A texture with storage, and unless `pixels` is null with that content.
    osg::ref_ptr<osg::Texture2D> makeTexture(int width, int height, GLenum internalFormat, GLenum format, GLenum type,
                                             const void* pixels);
    std::vector<unsigned char> read(osg::Texture2D& texture);

    /// Draws frames of a subgraph and waits for the GPU. Throws the error of a KernelNode.
    void draw(osg::Node& rival, int frames);

    /// The time of a frame with each rival. Their batches alternate, so that drift hits all alike.
    std::vector<Timing> race(const std::vector<osg::ref_ptr<osg::Node>>& rivals, int frames);

    /// Drawn with every rival.
    osg::Group& scenery() { return *_scenery; }

private:
    osg::ref_ptr<osg::Group> _root = new osg::Group;
    osg::ref_ptr<osg::Group> _scenery = new osg::Group;
    osgViewer::Viewer _viewer;
};

/// An empty PRE_RENDER camera that calls `work` in its FinalDrawCallback.
osg::ref_ptr<osg::Camera> makeCallbackCamera(std::function<void()> work);

void benchCpu();
void benchInterop();
void benchDepthStencil();
