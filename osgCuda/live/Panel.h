#pragma once

#include <osg/Camera>
#include <osgUtil/CullVisitor>

#include <functional>

namespace osgCuda::detail {

/// Lines of text over the top left of each view that culls it. Change it in the event traversal.
class Panel
{
public:
    struct Line
    {
        std::string text;
        osg::Vec4 colour;

        bool operator==(const Line& other) const { return text == other.text && colour == other.colour; }
    };

    Panel();
    Panel(const Panel&) = delete;
    Panel& operator=(const Panel&) = delete;
    ~Panel();

    /// A draw may still be using the old lines, so these are drawn by new objects.
    void show(const std::vector<Line>& lines);
    /// Calls `use` on the draw thread with the next frame, as it is before the panel is drawn over it.
    void capture(std::function<void(const osg::Image&)> use);
    void cull(osgUtil::CullVisitor& visitor) const;
    void releaseGLObjects(osg::State* state) const { _camera->releaseGLObjects(state); }

private:
    class Capture;

    osg::ref_ptr<Capture> _capture;
    osg::ref_ptr<osg::Camera> _camera;
    std::vector<Line> _lines;
};

} // namespace osgCuda::detail
