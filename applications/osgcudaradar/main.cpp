#include "Simulator.h"

#include <CLI/CLI.hpp>

#include <climits>
#include <iostream>

namespace {

using osgCuda::Error;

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
    app.add_option("--backend", options.backend, "auto, cuda, gl, cuda-copy or cpu")->type_name("B");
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
        simulator.operate();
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
