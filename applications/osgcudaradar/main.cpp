#include "Console.h"
#include "Harbour.h"
#include "OutputFiles.h"

#include <osgCuda/Files>
#include <osgCuda/HeadlessContext>

#include <CLI/CLI.hpp>
#include <osgDB/Registry>
#include <osgGA/TrackballManipulator>
#include <osgViewer/Viewer>
#include <osgViewer/ViewerEventHandlers>

#include <fstream>
#include <iomanip>
#include <iostream>

namespace {

using osgCuda::Error;

struct Options
{
    std::string model;
    std::vector<double> antenna;
    std::map<std::string, std::optional<double>> parameters;
    std::pair<int, int> size{1600, 800};
    std::optional<std::pair<int, int>> cells;
    std::optional<int> camera;
    std::string backend = "auto";

    std::string picture;
    std::string array;
    std::string detections;
    unsigned frames = 48;
    double step = 0.2;

    bool isHeadless() const { return !picture.empty() || !array.empty() || !detections.empty(); }
};

void declare(CLI::App& app, Options& options)
{
    app.add_option("--model", options.model, "A scene in place of the harbour, with z up and y north")
        ->type_name("FILE");
    app.add_option("--antenna", options.antenna, "Its place in the scene")
        ->type_name("X,Y,Z")
        ->delimiter(',')
        ->expected(3);
    app.add_option("--range", options.parameters["range"], "Of the display's rim, in the scene's units");
    app.add_option("--gain", options.parameters["gain"], "Of the display, in decibels");
    app.add_option("--false-alarms", options.parameters["false_alarms"],
                   "The chance that a cell of noise is a detection");
    app.add_option("--seed", options.parameters["seed"], "Of the noise")
        ->check(CLI::Range(0U, UINT_MAX).description(""))
        ->type_name("N");
    app.add_option("--size", options.size, "Of the window or picture (default 1600x800)")
        ->type_name("WxH")
        ->delimiter('x')
        ->check(CLI::Range(16, 16384).description(""));
    app.add_option("--cells", options.cells, "Bearings by ranges (default 2048x1024; on cpu 1024x384)")
        ->type_name("BxR")
        ->delimiter('x')
        ->check(CLI::Range(64, 16384).description(""));
    app.add_option("--camera", options.camera, "The side of each range camera (default 1024; on cpu 448)")
        ->type_name("N")
        ->check(CLI::Range(16, 8192).description(""));
    app.add_option("--backend", options.backend, "auto, cuda, cuda-copy or cpu")->type_name("B");
    const char* headless = "Without a window";
    app.add_option("-o,--output", options.picture, "The last frame; out%04d.png saves every frame")
        ->type_name("FILE")
        ->group(headless);
    app.add_option("--array", options.array, "The measured power as .npy, indexed [range, bearing]")
        ->type_name("FILE")
        ->group(headless);
    app.add_option("--detections", options.detections, "CSV: time, range, bearing, strength")
        ->type_name("FILE")
        ->group(headless);
    app.add_option("--frames", options.frames, "How many (default 48)")
        ->type_name("N")
        ->check(CLI::Range(1, INT_MAX).description(""))
        ->group(headless);
    app.add_option("--step", options.step, "Simulated seconds a frame (default 0.2)")
        ->type_name("S")
        ->check(CLI::Range(1e-6, 1e6).description(""))
        ->group(headless);
}

osg::ref_ptr<osg::GraphicsContext> openContext(const Options& options)
{
    if (options.isHeadless()) {
        const osg::ref_ptr<osgCuda::HeadlessContext> context =
            new osgCuda::HeadlessContext(options.size.first, options.size.second);
        if (!context->valid())
            throw Error(Error::Kind::Runtime, context->getError());
        return context;
    }
    const osg::ref_ptr<osg::GraphicsContext::Traits> traits = new osg::GraphicsContext::Traits;
    traits->readDISPLAY();
    traits->setUndefinedScreenDetailsToDefaultScreen();
    std::tie(traits->width, traits->height) = options.size;
    traits->windowName = "osgcudaradar";
    traits->windowDecoration = traits->doubleBuffer = true;
    const char* display = std::getenv("DISPLAY");
    osg::ref_ptr<osg::GraphicsContext> window =
        display != nullptr && *display != '\0' ? osg::GraphicsContext::createGraphicsContext(traits) : nullptr;
    if (!window)
        throw Error(Error::Kind::Runtime,
                    "cannot open a window; set DISPLAY, or name a file with -o, --array or --detections");
    return window;
}

Radar::Sizes chooseSizes(const Options& options, osg::GraphicsContext& context)
{
    context.realize();
    context.makeCurrent();
    const osgCuda::Diagnosis diagnosis = osgCuda::diagnose(osgCuda::parseBackend(options.backend));
    context.releaseContext();
    Radar::Sizes sizes = diagnosis.backend == osgCuda::Backend::Cpu ? Radar::Sizes{448, 1024, 384} : Radar::Sizes{};
    std::tie(sizes.bearings, sizes.ranges) = options.cells.value_or(std::pair(sizes.bearings, sizes.ranges));
    sizes.camera = options.camera.value_or(sizes.camera);
    sizes.scope = std::min(options.size.second, options.size.first * 2 / 3);
    return sizes;
}

/// The scene, its radar and the console, in a viewer.
struct Simulator
{
    explicit Simulator(const Options& options)
    {
        osg::ref_ptr<osg::Node> scene;
        osg::Vec3d antenna = harbourAntenna();
        double range = 2000;
        if (options.model.empty()) {
            scene = makeHarbour();
        } else {
            osgDB::ReaderWriter::ReadResult result = osgDB::Registry::instance()->readNode(options.model, nullptr);
            scene = result.getNode();
            if (!scene || !(scene->getBound().radius() > 0))
                throw Error(Error::Kind::Input,
                            scene ? "the model is empty" : "cannot load the model: " + result.statusMessage(),
                            {options.model, 0});
            // South of it, so that it is all in the beam.
            antenna = scene->getBound().center() + osg::Vec3(0, -2.5, 0.25) * scene->getBound().radius();
            range = 4 * scene->getBound().radius();
        }
        antenna =
            options.antenna.empty() ? antenna : osg::Vec3d(options.antenna[0], options.antenna[1], options.antenna[2]);

        const osg::ref_ptr<osg::GraphicsContext> context = openContext(options);
        radar = new Radar(scene, antenna, chooseSizes(options, *context));
        radar->node().setBackend(osgCuda::parseBackend(options.backend));
        // A scene of another size gives the same picture.
        radar->set("noise", radar->get("noise") * std::pow(radar->get("range") / range, 2));
        radar->set("range", range);
        for (const auto& [name, value] : options.parameters) {
            if (!value)
                continue;
            const osgCuda::Pipeline::Parameter& declared = radar->node().getPipeline().parameters.at(name);
            if (!(*value >= declared.min && *value <= declared.max))
                throw Error(
                    Error::Kind::Input,
                    (std::ostringstream() << name << " must be from " << declared.min << " to " << declared.max).str());
            radar->set(name, *value);
        }
        console = new Console(radar);

        const osg::ref_ptr<osg::Group> root = new osg::Group;
        for (osg::Node* child : {scene.get(), radar->asNode(), console->display()})
            root->addChild(child);
        const osg::ref_ptr<osgGA::TrackballManipulator> eye = new osgGA::TrackballManipulator;
        eye->setHomePosition(antenna + osg::Vec3d(-0.16, -0.36, 0.1) * range,
                             antenna + osg::Vec3d(0.0, 0.2, -0.018) * range, osg::Z_AXIS);
        viewer.getCamera()->setGraphicsContext(context);
        viewer.getCamera()->setClearColor({0.76F, 0.86F, 0.95F, 1});
        viewer.setSceneData(root);
        viewer.setCameraManipulator(eye);
        viewer.addEventHandler(console);
        viewer.setUseConfigureAffinity(false);
        console->layOut(viewer);
    }

    osg::ref_ptr<Radar> radar;
    osg::ref_ptr<Console> console;
    osgViewer::Viewer viewer;
};

void operate(Simulator& simulator)
{
    osgCuda::KernelNode& node = simulator.radar->node();
    node.setAutoReload(true);
    node.setResultCallback(Radar::detectionBuffers(), [&](const osgCuda::Results& results) {
        try {
            simulator.console->showDetections(Radar::detectionsIn(results), results.time);
        } catch (const Error& error) { // The operator can turn the rate down again.
            std::cerr << "osgcudaradar: " << error.what() << '\n';
        }
    });
    simulator.viewer.addEventHandler(new osgViewer::StatsHandler);
    // A viewer starts its clock when it realizes its window, and this one is realized already.
    simulator.viewer.setStartTick(osg::Timer::instance()->tick());
    simulator.viewer.run();
    if (const std::optional<Error> error = node.getError())
        throw Error(error->kind(), "the radar had stopped");
}

void record(Simulator& simulator, const Options& options)
{
    const auto patternOf = [](const std::string& file) {
        return file.empty() ? std::nullopt : std::optional(FilePattern(file));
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
            files.write(picture->forFrame(frame), [&](const std::string& draft) {
                const osg::ref_ptr<osg::Image> image = new osg::Image;
                context.makeCurrent();
                image->readPixels(0, 0, options.size.first, options.size.second, GL_RGB, GL_UNSIGNED_BYTE);
                osgCuda::writeImage(*image, draft);
            });
        if (isDue(array))
            files.write(array->forFrame(frame), [&](const std::string& draft) {
                results.images.at("power")->setOrigin(
                    osg::Image::TOP_LEFT); // A .npy starts at the top: the nearest range.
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

int run(int argc, char** argv)
{
    CLI::App app("A marine radar over a rendered scene. It opens a window, unless it is given a file to write.",
                 "osgcudaradar");
    Options options;
    declare(app, options);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    Simulator simulator(options);
    if (options.isHeadless())
        record(simulator, options);
    else
        operate(simulator);
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& exception) {
        std::cerr << "osgcudaradar: " << exception.what() << '\n';
        const auto* error = dynamic_cast<const Error*>(&exception);
        return error != nullptr && error->kind() == Error::Kind::Input ? 2 : 3;
    }
}
