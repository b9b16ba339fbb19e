#pragma once

#include "support/Rig.h"

#include <condition_variable>
#include <map>
#include <mutex>

/// Reads pixels of a camera's viewport after each of its draws, on whatever thread that is.
class Probe : public osg::Camera::DrawCallback
{
public:
    /// Places are shares of the viewport. The probe is added to the camera.
    explicit Probe(osg::Camera& camera, std::vector<osg::Vec2> places = {{0.5, 0.5}});

    void operator()(osg::RenderInfo& info) const override;

    /// Waits until the frame is drawn. Throws if it never is.
    Rgba at(unsigned frameNumber, std::size_t place = 0) const;
    /// The same for the viewer's latest frame.
    Rgba last(osgViewer::ViewerBase& viewer, std::size_t place = 0) const;

private:
    std::vector<osg::Vec2> _places;
    mutable std::mutex _mutex;
    mutable std::condition_variable _drawn;
    mutable std::map<unsigned, std::vector<Rgba>> _frames;
};
