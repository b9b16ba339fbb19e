#include "Inputs.h"
#include "LastWords.h"
#include "OutputFiles.h"

#include <osgCuda/HeadlessContext>

#include <CLI/CLI.hpp>
#include <osg/Notify>

#include <climits>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <mutex>

namespace {

enum ExitStatus { Done = 0, Mismatch = 1, BadInput = 2, RuntimeFailure = 3 };

/// Everything to standard error, where OSG would put notices on standard output.
class Messages : public osg::NotifyHandler
{
public:
    void notify(osg::NotifySeverity /*severity*/, const char* message) override
    {
        const std::lock_guard lock(_mutex);
        if (OutputFiles::wasInterrupted()) // The signal has ended our compilers too, which is no news.
            return;
        _said += message;
        std::cerr << message;
    }

    /// A node's error has been through here already.
    void sayOnce(const std::string& message)
    {
        if (_said.find(message) == std::string::npos)
            std::cerr << message << '\n';
    }

private:
    std::mutex _mutex;
    std::string _said;
};

/// CLI11 would read 010 as octal, and no fraction.
std::string inDecimal(const std::string& word)
{
    const std::optional<double> number = numberIn(word);
    if (number && std::isnan(*number))
        throw CLI::ValidationError("it is no number");
    return number ? (std::ostringstream() << std::setprecision(17) << *number).str() : word;
}

void addBackendOptions(CLI::App& command, Job& job)
{
    command
        .add_option("--backend", job.backend, "auto, cuda, gl, cuda-copy or cpu; one that is named never falls back")
        ->type_name("B");
    command.add_option("--device", job.device, "The GPU, by CUDA's number")
        ->type_name("N")
        ->transform(inDecimal)
        ->check(CLI::Range(0, 1023).description(""));
}

void addPipelineOptions(CLI::App& command, Job& job)
{
    const auto repeated = [&](const char* name, std::vector<std::string>& values, const char* form, const char* help) {
        command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
    };
    command.add_option("file", job.file, "The .osgcuda file")->required()->type_name("FILE");
    command.add_option("--model", job.model, "A model in place of the file's")->type_name("FILE");
    repeated("--input", job.inputs, "NAME=FILE",
             "Fill an image or buffer from a picture, .npy, video or in%04d.png; 'scene' is then not rendered");
    if (command.get_name() != "view")
        repeated("--save", job.saves, "NAME=FILE",
                 "Write an image or buffer, with every channel; or NAME.camera as .json");
    repeated("--set", job.sets, "NAME=VALUE", "Set a parameter; a vector as 1,0.5,0");
    command.add_option("--size", job.size, "The frame's size (default 1280x720)")->type_name("WxH");
    command
        .add_option("--frames", job.frames,
                    command.get_name() == "view" ? "Close after this many frames"
                                                 : "How many frames to run (default 1, or the length of the inputs)")
        ->type_name("N")
        ->transform(inDecimal)
        ->check(CLI::Range(1, INT_MAX).description(""));
    if (command.get_name() != "view") {
        command
            .add_option("--first", job.first,
                        "The number of the first frame (default 0, or that of a sequence's first file)")
            ->type_name("N")
            ->transform(inDecimal)
            ->check(CLI::Range(0, INT_MAX).description(""));
        command
            .add_option("--fps", job.fps, "Frames a second, for frame.time and video (default 60, or an input video's)")
            ->type_name("RATE")
            ->check(CLI::Range(0.001, 100000.0).description(""))
            ->transform(inDecimal);
    }
    CLI::Option* unchecked =
        command.add_flag("--unchecked", job.unchecked, "Run kernels without checks, as programs do");
    command
        .add_flag("--strict", job.strict, "Make errors of the checks' warnings, and of NaN or infinity in an output")
        ->excludes(unchecked);
    command
        .add_option("--time-limit", job.timeLimit,
                    "The seconds that one thread of a kernel may run (default 10; 0 for ever)")
        ->type_name("S")
        ->transform(inDecimal)
        ->check(CLI::NonNegativeNumber.description(""))
        ->excludes(unchecked);
    addBackendOptions(command, job);
}

void addRenderOptions(CLI::App& command, Job& job)
{
    command.add_option("-o,--output", job.output, "A picture or .npy; a video or out%04d.png saves every frame")
        ->type_name("FILE");
    command.add_flag("--timings", job.timings, "Print how long each pass takes on the device");
    addPipelineOptions(command, job);
}

void addTestOptions(CLI::App& command, Job& job)
{
    command.add_option("--expect", job.expects, "Compare an image, a buffer or 'frame' with a picture or .npy")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false)
        ->required();
    command.add_option("--tolerance", job.limits.tolerance, "For each value, as kernels read it (default 1/255)")
        ->type_name("T")
        ->check(CLI::Range(0.0, HUGE_VAL).description(""))
        ->transform(inDecimal);
    command
        .add_option("--max-mismatch", job.limits.maxMismatch, "The share of pixels that may be further off (default 0)")
        ->type_name("FRACTION")
        ->check(CLI::Range(0.0, 1.0).description(""))
        ->transform(inDecimal);
    command.add_flag("--update", job.update, "Write the references in place of comparing")->envname("OSGCUDA_UPDATE");
    command.add_option("--diff-dir", job.diffFolder, "Where difference pictures go (default: beside the references)")
        ->type_name("FOLDER")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
    addRenderOptions(command, job);
}

/// g++ and the translator take more than CUDA's compiler does. Such a file still runs there, hence only a warning.
void checkOnCudaToo(osgCuda::KernelNode& node, bool strict)
{
    node.setBackend(osgCuda::Backend::Cuda);
    try {
        node.check();
    } catch (const osgCuda::Error& error) {
        if (error.kind() != osgCuda::Error::Kind::Input) // There is no NVRTC to ask.
            return;
        const std::string refusal = std::string("osgcuda: the cuda backend refuses this file:\n") + error.what();
        if (strict)
            throw osgCuda::Error(error.kind(), refusal);
        std::cerr << refusal << '\n';
    }
}

void check(Job job)
{
    sizeOf(job); // Refuses what render would.
    Inputs inputs(job, false);
    const osg::ref_ptr<osgCuda::KernelNode> node = load(job, inputs, false);
    std::vector<std::string> names;
    names.reserve(job.saves.size());
    for (const std::string& assignment : job.saves)
        if (const std::string name = splitAssignment("--save", assignment).first; name != "frame")
            names.push_back(name);
    node->setResultCallback(names, [](const osgCuda::Results&) {});
    for (osgCuda::KernelNode* each : nodesUnder(*node)) {
        each->check();
        checkOnCudaToo(*each, job.strict);
    }
    const std::size_t passes = node->getPipeline().passes.size();
    std::cout << job.file << ": ok, " << passes << (passes == 1 ? " pass\n" : " passes\n");
}

ExitStatus doctor(const Job& job)
{
    const osgCuda::Backend backend = osgCuda::parseBackend(job.backend);
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(16, 16, job.device);
    if (!context->valid() || !context->realize() || !context->makeCurrent())
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, "osgcuda: " + context->getError());
    const osgCuda::Diagnosis diagnosis = osgCuda::diagnose(backend, job.device);
    std::cout << "osgCuda " OSGCUDA_VERSION ", rendering without a window. A window may be on another device.\n\n"
              << diagnosis.report;
    return diagnosis.backend.has_value() ? Done : RuntimeFailure;
}

constexpr const char* footer = R"(Examples:
  osgcuda view edges.osgcuda
  osgcuda check edges.osgcuda
  osgcuda render edges.osgcuda --size 640x360 --set gain=2 -o edges.png
  osgcuda render edges.osgcuda --input scene=edges.png --save grey=grey.npy
  osgcuda test edges.osgcuda --input scene=edges.png --expect grey=grey.npy
  osgcuda doctor

Exit status:
  0 done, 1 a comparison failed, 2 bad usage or input, 3 a failure at run time.)";

ExitStatus run(int argc, char** argv)
{
    CLI::App app("Runs CUDA kernels on OpenSceneGraph scenes, as a .osgcuda file describes.", "osgcuda");
    app.footer(footer);
    app.set_help_all_flag("--help-all", "Print the help of every command");
    app.set_version_flag("--version", OSGCUDA_VERSION);
    app.require_subcommand(1);
    Job job;
    CLI::App* rendering = app.add_subcommand("render", "Render without a window, and save what the last frame shows");
    addRenderOptions(*rendering, job);
    CLI::App* testing = app.add_subcommand("test", "Render without a window, and compare with references");
    addTestOptions(*testing, job);
    CLI::App* viewing =
        app.add_subcommand("view", "Open a window that reloads on save, with parameters to adjust and pass timings");
    addPipelineOptions(*viewing, job);
    CLI::App* checking =
        app.add_subcommand("check", "Validate a file and compile its kernels; needs no GPU and runs nothing");
    addPipelineOptions(*checking, job);
    addBackendOptions(
        *app.add_subcommand("doctor",
                            "Say which devices there are, which backend results, and what would give a better one"),
        job);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Done : BadInput;
    }

    for (const CLI::App* command : {rendering, testing, viewing, checking})
        job.framesGiven = job.framesGiven || command->count("--frames") > 0;
    if (rendering->parsed() || testing->parsed())
        return render(job) ? Done : Mismatch;
    if (viewing->parsed())
        view(job);
    else if (checking->parsed())
        check(job);
    else
        return doctor(job);
    return Done;
}

} // namespace

int main(int argc, char** argv)
{
    const osg::ref_ptr<Messages> messages = new Messages;
    osg::setNotifyHandler(messages);
    const LastWords lastWords;
    ExitStatus status = RuntimeFailure;
    try {
        status = run(argc, argv);
    } catch (const osgCuda::Error& error) {
        if (OutputFiles::wasInterrupted()) {
            std::cerr << OutputFiles::interruption << '\n';
            return RuntimeFailure;
        }
        messages->sayOnce(error.what());
        status = error.kind() == osgCuda::Error::Kind::Input ? BadInput : RuntimeFailure;
    } catch (const std::bad_alloc&) {
        std::cerr << "osgcuda: out of memory\n";
    } catch (const std::exception& error) {
        std::cerr << "osgcuda: " << error.what() << '\n';
    }
    if (status == RuntimeFailure)
        LastWords::mentionCap();
    // A reader that has gone, as `head` does, is no failure.
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && !OutputFiles::wasInterrupted()) {
        std::perror("osgcuda: cannot write the standard output");
        return RuntimeFailure;
    }
    return status;
}
