#include "Contexts.h"
#include "OutputFiles.h"
#include "Simulator.h"

#include <osgCuda/Files>

#include <fstream>
#include <iomanip>
#include <sstream>

using osgCuda::Error;

void record(Simulator& simulator, const Options& options)
{
    const auto patternOf = [](const std::string& file) {
        return file.empty() ? std::nullopt : std::optional(FilePattern::forOutput(file));
    };
    const std::optional<FilePattern> picture = patternOf(options.picture);
    const std::optional<FilePattern> array = patternOf(options.array);
    patternOf(options.detections); // Its folder is checked now too.
    osgCuda::KernelNode& node = simulator.radar->node();
    osgCuda::Results results;
    std::vector<std::string> names = Radar::detectionBuffers();
    if (array)
        names.emplace_back("power");
    node.setResultCallback(names, [&](const osgCuda::Results& arrived) { results = arrived; });
    node.setWaitForKernels(true);
    simulator.viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    osg::GraphicsContext& context = *simulator.viewer.getCamera()->getGraphicsContext();

    OutputFiles files;
    std::ostringstream table;
    table << "time,range,bearing,strength\n" << std::setprecision(7);
    for (unsigned frame = 0; frame < options.frames; ++frame) {
        simulator.viewer.frame(frame * options.step);
        node.flushResults();
        if (const std::optional<Error> error = node.getError())
            throw Error(error->kind(), "the radar cannot run");
        OutputFiles::checkForInterrupt();
        const std::vector<Detection> detections = Radar::detectionsIn(results);
        simulator.console->showDetections(detections, results.time);
        for (const Detection& d : detections)
            if (d.time >= 0) // The first frame fills the screen with the turn before.
                table << d.time << ',' << d.range << ',' << d.bearing << ',' << d.strength << '\n';

        const auto isDue = [&](const std::optional<FilePattern>& file) {
            return file && (file->isNumbered() || frame + 1 == options.frames);
        };
        if (isDue(picture))
            files.write(picture->forFrame(frame),
                        [&](const std::string& draft) { osgCuda::writeImage(*readFrame(context), draft); });
        if (isDue(array))
            files.write(array->forFrame(frame), [&](const std::string& draft) {
                // A .npy starts at the top: the nearest range.
                results.images.at("power")->setOrigin(osg::Image::TOP_LEFT);
                osgCuda::writeImage(*results.images.at("power"), draft);
            });
    }
    if (!options.detections.empty())
        files.write(options.detections, [&](const std::string& draft) {
            if (!(std::ofstream(draft) << table.str() << std::flush))
                throw Error(Error::Kind::Runtime, "cannot write it", {draft, 0});
        });
    files.commit();
}
