#include "Bench.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <thread>

namespace {

int run(int argc, char** argv)
{
    std::vector<std::pair<std::string, void (*)()>> groups;
#ifdef OSGCUDA_HAS_CUDA
    groups = {{"interop", benchInterop}, {"depth-stencil", benchDepthStencil}};
#endif
    groups.emplace_back("cpu", benchCpu);

    CLI::App app("Times osgCuda against hand-written code. Rows give the median, the extremes, and the ratio.",
                 "osgcudabench");
    std::vector<std::string> wanted;
    app.add_option("groups", wanted, "What to time; by default all that this machine can")
        ->check(CLI::IsMember(groups));
    CLI11_PARSE(app, argc, argv);

    bool zeroCopy = false;
    {
        const Stage stage;
        zeroCopy = osgCuda::diagnose(osgCuda::Backend::Cuda).usable;
        std::cout << "GL: " << glGetString(GL_RENDERER) << ", " << glGetString(GL_VERSION) << "; "
                  << std::thread::hardware_concurrency() << " cores\n";
    }
    for (const auto& [name, bench] : groups) {
        if (wanted.empty() && name != "cpu" && !zeroCopy)
            std::cout << "Skipping " << name << ": the cuda backend cannot run here; see osgcuda doctor\n";
        else if (wanted.empty() || std::count(wanted.begin(), wanted.end(), name) > 0)
            bench();
    }
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "osgcudabench: " << error.what() << '\n';
        return 3;
    }
}
