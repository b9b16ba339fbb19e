#include "Session.h"

#include "Contexts.h"
#include "Mentions.h"
#include "program/ForEachPipeline.h"
#include "program/OwnNames.h"

#include <osgCuda/HeadlessContext>

#include <osgGA/TrackballManipulator>

#include <unistd.h>

#include <cstdio>
#include <regex>

namespace {

using osgCuda::detail::displayResult;
using Clock = std::chrono::steady_clock;

/// As osgviewer would be in a window of that size.
void setUp(osgViewer::Viewer& viewer, const Job& job, int width, int height, const osgCuda::Pipeline::Viewpoint& pose)
{
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(width, height, job.device);
    if (!context->valid())
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, "osgcuda: " + context->getError());
    aim(*viewer.getCamera(), *context);
    // Without a manipulator, the node moves the camera.
    if (viewer.getSceneData()->getBound().valid() && !pose.eye && !pose.lookAt && !pose.path && pose.follow.empty())
        viewer.setCameraManipulator(new osgGA::TrackballManipulator);
    viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    viewer.setUseConfigureAffinity(false);
    viewer.realize();
}

} // namespace

Session::Session(const Job& job, Inputs& inputs, std::vector<std::string> names)
    : _job(job), _inputs(inputs), _node(load(job, inputs, true))
{
    const bool draws = dynamic_cast<osgCuda::PostProcessNode*>(_node.get()) != nullptr;
    if (!draws && (job.timings || std::count(names.begin(), names.end(), frame) > 0))
        names.push_back(displayResult);
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), std::remove(names.begin(), names.end(), frame)), names.end());
    _node->setResultCallback(names, [this](const osgCuda::Results& arrived) { _results = arrived; });
    _node->setTimingEnabled(job.timings);
    for (osgCuda::KernelNode* each : nodesUnder(*_node))
        each->setWaitForKernels(true);
    const auto [width, height] = frameSize(job, _node->getPipeline());
    _viewer.setSceneData(_node);
    setUp(_viewer, job, draws ? width : 1, draws ? height : 1, _node->getPipeline().scene.viewpoint);
}

Session::~Session()
{
    if (_showsProgress)
        std::fputs("\r\033[K", stderr);
}

void Session::step(unsigned number, bool draws)
{
    _viewer.advance(_job.timeOf(number));
    _viewer.getFrameStamp()->setFrameNumber(number);
    _viewer.eventTraversal();
    _viewer.updateTraversal();
    if (!draws)
        return;
    _viewer.renderingTraversals();
    _node->flushResults();
    throwAnyError(*_node);
}

void Session::draw(unsigned number)
{
    if (number > *_job.first) {
        _inputs.advance(*_node);
    } else if (number > 0) {
        // As in a run from frame 0, OSG's animations start at time 0, and motion has a frame before.
        step(0, false);
        bool hasMotion = false;
        osgCuda::detail::forEachPipeline(_node->getPipeline(), [&](const osgCuda::Pipeline& each) {
            for (const auto& camera : each.cameras)
                hasMotion = hasMotion || camera.second.outputs.count("motion") > 0;
        });
        step(number - 1, hasMotion);
        for (osgCuda::KernelNode* each : nodesUnder(*_node))
            each->reset();
    }
    _results = {}; // Before the next arrive, which may be large.
    step(number, true);

    for (const osgCuda::Timings::Pass& pass : _node->getTimings().passes) {
        const auto known =
            std::find_if(_times.begin(), _times.end(), [&](const auto& row) { return row.first == pass.name; });
        (known != _times.end() ? *known : _times.emplace_back(pass.name, std::vector<double>()))
            .second.push_back(pass.microseconds);
    }
    showProgress(number - *_job.first);
}

void Session::showProgress(unsigned number)
{
    const Clock::time_point now = Clock::now();
    if (number == 0) // It has compiled the kernels, and so says nothing of the rest.
        _start = _lastShown = now;
    if (number + 1 == _job.frames && std::exchange(_showsProgress, false))
        std::fputs("\r\033[K", stderr);
    if (number + 1 == _job.frames || now - _lastShown < std::chrono::milliseconds(250) || isatty(STDERR_FILENO) == 0)
        return;
    _lastShown = now;
    _showsProgress = true;
    const double left = std::chrono::duration<double>(now - _start).count() / number * (_job.frames - number - 1);
    std::fprintf(stderr, "\r\033[KFrame %u of %u, about %.0f s left", number + 1, _job.frames, left);
}

osg::ref_ptr<const osg::BufferData> Session::result(const std::string& name)
{
    if (const auto image = _results.images.find(name == frame ? displayResult : name); image != _results.images.end())
        return image->second;
    if (name != frame)
        return _results.buffers.at(name);
    return readFrame(*_viewer.getCamera()->getGraphicsContext());
}

const osgCuda::CameraInfo* Session::camera(const std::string& name) const
{
    const auto found = _results.cameras.find(cameraNamedBy(name).value_or(""));
    return found != _results.cameras.end() ? &found->second : nullptr;
}

bool Session::holdsIds(const std::string& image) const
{
    const auto& cameras = _node->getPipeline().cameras;
    return std::any_of(cameras.begin(), cameras.end(), [&](const auto& camera) {
        return camera.second.outputs.count("id") > 0 && camera.second.outputs.at("id") == image;
    });
}

void Session::printTimings() const
{
    std::printf("On %s, the median of %u frame(s):\n", osgCuda::backendName(_node->getActiveBackend()), _job.frames);
    double total = 0;
    for (auto [name, times] : _times) {
        std::sort(times.begin(), times.end());
        total += times[times.size() / 2];
        std::printf("  %-32s %10.1f us\n", name.c_str(), times[times.size() / 2]);
    }
    std::printf("  %-32s %10.1f us\n", "all passes", total);
}
