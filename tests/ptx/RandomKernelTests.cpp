#include "ptx/RandomKernel.h"
#include "support/Rig.h"

namespace {

constexpr std::size_t wordsOfALaunch = std::size_t{2} * randomThreads * randomWords;

/// Of the kernels from OSGCUDA_SEED on, by default 0. Each backend must give what the first does. With edges, cpu takes
/// the way through PTX, as a file that names __CUDA_ARCH__ does; without, it compiles the source, and is a reference
/// that shares no code.
void compareOn(const std::vector<osgCuda::Backend>& backends, bool withEdges, unsigned files, unsigned kernelsInAFile)
{
    const char* named = std::getenv("OSGCUDA_SEED");
    const auto start = static_cast<unsigned>(named != nullptr ? std::stoul(named) : 0);
    Bytes noise = randomBytes(4 * wordsOfALaunch);
    Rig rig;
    for (unsigned first = start; first < start + files * kernelsInAFile; first += kernelsInAFile) {
        std::string code = randomPrelude() + (withEdges ? "// __CUDA_ARCH__\n" : "");
        for (unsigned seed = first; seed < first + kernelsInAFile; ++seed)
            code += randomKernel(seed, withEdges);
        const Folder folder;
        const std::string file = folder.write("random.cu", code);
        osgCuda::Pipeline pipeline;
        pipeline.buffers["in"].data = new osg::UIntArray(wordsOfALaunch, reinterpret_cast<unsigned*>(noise.data()));
        std::vector<std::string> names;
        for (unsigned seed = first; seed < first + kernelsInAFile; ++seed) {
            const std::string& name = names.emplace_back("k" + std::to_string(seed));
            pipeline.buffers[name] = {"uint", wordsOfALaunch, 0, false, {}, nullptr, {}};
            pipeline.passes.push_back(
                osgCuda::kernel(file, name).args({"in", name}).output(name).block(randomThreads).grid({"2"}));
        }
        const auto runOn = [&](osgCuda::Backend backend) {
            const Node node = new osgCuda::KernelNode;
            node->setBackend(backend);

            node->setPipeline(pipeline);
            rig.add({node});
            return resultsOf(rig, *node, names).buffers;
        };
        const auto expected = runOn(backends[0]);
        for (std::size_t other = 1; other < backends.size(); ++other) {
            const auto seen = runOn(backends[other]);
            for (unsigned i = 0; i < kernelsInAFile; ++i) {
                const auto ours = valuesOf<unsigned>(*seen.at(names[i]));
                const auto theirs = valuesOf<unsigned>(*expected.at(names[i]));
                const auto at = static_cast<std::size_t>(
                    std::mismatch(ours.begin(), ours.end() - 1, theirs.begin()).first - ours.begin());
                INFO(osgCuda::backendName(backends[other])
                     << ", word " << at % randomWords << " of thread " << at / randomWords << " in "
                     << randomKernel(first + i, withEdges));
                CHECK(ours[at] == theirs[at]);
            }
        }
        rig.root->removeChildren(0, rig.root->getNumChildren());
    }
}

} // namespace

TEST_CASE("Random kernels give the same bits on gl as on cpu")
{
    compareOn({osgCuda::Backend::Cpu, osgCuda::Backend::Gl}, false, 1, 16);
    compareOn({osgCuda::Backend::Cpu, osgCuda::Backend::Gl}, true, 1, 16);
}

TEST_CASE("Random kernels give the same bits on cpu, gl and cuda", "[cuda]")
{
    compareOn({osgCuda::Backend::Cpu, osgCuda::Backend::Gl, osgCuda::Backend::Cuda}, true, 5, 25);
}
