#include "Job.h"
#include "OutputFiles.h"

#include <osgCuda/Files>
#include <osgCuda/HeadlessContext>

#include <osgGA/TrackballManipulator>
#include <osgViewer/Viewer>

#include <csignal>
#include <regex>

namespace {

volatile std::sig_atomic_t interrupted = 0;

/// The first signal ends the run at the next frame, so that drafts are removed; a second ends it at once.
extern "C" void interrupt(int signal)
{
    interrupted = 1;
    std::signal(signal, SIG_DFL);
}

std::pair<int, int> frameSize(const Job& job, const osgCuda::Pipeline& pipeline)
{
    std::pair size(1280, 720);
    if (!job.size.empty()) {
        std::smatch match;
        if (!std::regex_match(job.size, match, std::regex(R"(([1-9]\d{0,4})[xX]([1-9]\d{0,4}))")))
            badUsage("--size " + job.size + ": write it as WIDTHxHEIGHT, such as 1920x1080");
        size = {std::stoi(match[1]), std::stoi(match[2])};
    }
    const auto scene = pipeline.images.find("scene");
    if (scene == pipeline.images.end() || !scene->second.data)
        return size;
    const std::pair given(scene->second.data->s(), scene->second.data->t());
    if (!job.size.empty() && size != given)
        badUsage("--size " + job.size + " differs from the size of the input 'scene', which sets the frame's");
    return given;
}

/// As osgviewer would be in a window of that size.
void setUp(osgViewer::Viewer& viewer, const Job& job, int width, int height)
{
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(width, height, job.device);
    if (!context->valid())
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, "osgcuda: " + context->getError());
    osg::Camera& camera = *viewer.getCamera();
    camera.setGraphicsContext(context);
    camera.setViewport(0, 0, width, height);
    double fieldOfView = 0;
    double aspect = 0;
    double near = 0;
    double far = 0;
    camera.getProjectionMatrixAsPerspective(fieldOfView, aspect, near, far);
    camera.setProjectionMatrixAsPerspective(fieldOfView, static_cast<double>(width) / height, near, far);
    if (viewer.getSceneData()->getBound().valid())
        viewer.setCameraManipulator(new osgGA::TrackballManipulator);
    viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    viewer.setUseConfigureAffinity(false);
    viewer.realize();
}

osg::ref_ptr<osg::Image> readFrame(osg::GraphicsContext& context)
{
    osg::ref_ptr<osg::Image> image = new osg::Image;
    context.makeCurrent();
    image->readPixels(0, 0, context.getTraits()->width, context.getTraits()->height, GL_RGB, GL_UNSIGNED_BYTE);
    return image;
}

} // namespace

void render(const Job& job)
{
    if (job.output.empty() && job.saves.empty())
        badUsage("render needs -o FILE or --save NAME=FILE");
    const std::optional<FilePattern> output =
        job.output.empty() ? std::nullopt : std::optional(FilePattern(job.output));
    std::vector<std::pair<std::string, FilePattern>> saves;
    std::vector<std::string> names;
    for (const std::string& assignment : job.saves) {
        const auto [name, file] = splitAssignment("--save", assignment);
        saves.emplace_back(name, FilePattern(file));
        names.push_back(name);
    }

    const osg::ref_ptr<osgCuda::PostProcessNode> node = load(job);
    osgCuda::Results results;
    node->setResultCallback(names, [&](const osgCuda::Results& arrived) { results = arrived; });
    const auto [width, height] = frameSize(job, node->getPipeline());
    osgViewer::Viewer viewer;
    viewer.setSceneData(node);
    setUp(viewer, job, width, height);

    OutputFiles files;
    std::signal(SIGINT, interrupt);
    std::signal(SIGTERM, interrupt);
    for (unsigned frame = 0; frame < job.frames; ++frame) {
        viewer.advance(frame / 60.0);
        viewer.getFrameStamp()->setFrameNumber(frame);
        viewer.eventTraversal();
        viewer.updateTraversal();
        viewer.renderingTraversals();
        node->flushResults();
        for (const osgCuda::KernelNode* each : nodesUnder(*node))
            if (const std::optional<osgCuda::Error> error = each->getError())
                throw osgCuda::Error(*error);
        if (interrupted != 0)
            throw osgCuda::Error(osgCuda::Error::Kind::Runtime, "osgcuda: interrupted; no file was changed");

        const auto wanted = [&](const FilePattern& pattern) { return pattern.isNumbered() || frame + 1 == job.frames; };
        if (output && wanted(*output))
            files.write(output->forFrame(frame), [&](const std::string& file) {
                osgCuda::writeImage(*readFrame(*viewer.getCamera()->getGraphicsContext()), file);
            });
        for (const auto& save : saves)
            if (wanted(save.second))
                files.write(save.second.forFrame(frame), [&](const std::string& file) {
                    if (results.images.count(save.first) > 0)
                        osgCuda::writeImage(*results.images.at(save.first), file);
                    else
                        osgCuda::writeArray(*results.buffers.at(save.first), file);
                });
    }
    files.commit();
}
