#include "support/Probe.h"

Probe::Probe(osg::Camera& camera, std::vector<osg::Vec2> places) : _places(std::move(places))
{
    camera.addFinalDrawCallback(this);
}

void Probe::operator()(osg::RenderInfo& info) const
{
    // GL's, since the camera's may be the next frame's by now.
    std::array<GLint, 4> viewport{};
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    std::vector<Rgba> pixels;
    pixels.reserve(_places.size());
    for (const osg::Vec2& place : _places)
        pixels.push_back(readPixel(
            viewport[0] + std::min(viewport[2] - 1, static_cast<int>(place.x() * static_cast<float>(viewport[2]))),
            viewport[1] + std::min(viewport[3] - 1, static_cast<int>(place.y() * static_cast<float>(viewport[3])))));
    const std::lock_guard lock(_mutex);
    _frames[info.getState()->getFrameStamp()->getFrameNumber()] = pixels;
    _drawn.notify_all();
}

Rgba Probe::at(unsigned frameNumber, std::size_t place) const
{
    std::unique_lock lock(_mutex);
    if (!_drawn.wait_for(lock, std::chrono::minutes(2), [&] { return _frames.count(frameNumber) > 0; }))
        throw std::runtime_error("frame " + std::to_string(frameNumber) + " was never drawn");
    return _frames[frameNumber].at(place);
}

Rgba Probe::last(osgViewer::ViewerBase& viewer, std::size_t place) const
{
    return at(viewer.getViewerFrameStamp()->getFrameNumber(), place);
}
