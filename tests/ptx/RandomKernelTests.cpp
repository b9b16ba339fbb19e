#include "ptx/RandomKernel.h"
#include "support/Rig.h"

namespace {

constexpr unsigned kernelsInAFile = 25;
constexpr std::size_t wordsOfALaunch = std::size_t{2} * randomThreads * randomWords;

/// Of the files from OSGCUDA_SEED on, by default 0.
void compareWith(osgCuda::Backend reference, unsigned files)
{
    const char* named = std::getenv("OSGCUDA_SEED");
    const auto start = static_cast<unsigned>(named != nullptr ? std::stoul(named) : 0);
    Bytes noise = randomBytes(4 * wordsOfALaunch);
    Rig rig;
    for (unsigned first = start; first < start + files * kernelsInAFile; first += kernelsInAFile) {
        std::string code = randomPrelude();
        for (unsigned seed = first; seed < first + kernelsInAFile; ++seed)
            code += randomKernel(seed);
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
        const auto seen = runOn(osgCuda::Backend::Gl); // First, since it checks every access.
        const auto expected = runOn(reference);
        for (unsigned i = 0; i < kernelsInAFile; ++i) {
            const auto ours = valuesOf<unsigned>(*seen.at(names[i]));
            const auto theirs = valuesOf<unsigned>(*expected.at(names[i]));
            const auto at = static_cast<std::size_t>(std::mismatch(ours.begin(), ours.end() - 1, theirs.begin()).first -
                                                     ours.begin());
            INFO("word " << at % randomWords << " of thread " << at / randomWords << " in " << randomKernel(first + i));
            CHECK(ours[at] == theirs[at]);
        }
        rig.root->removeChildren(0, 2);
    }
}

} // namespace

TEST_CASE("Random kernels give the same bits on gl as on cpu")
{
    compareWith(osgCuda::Backend::Cpu, 2);
}

TEST_CASE("Random kernels give the same bits on gl as on cuda", "[cuda]")
{
    compareWith(osgCuda::Backend::Cuda, 8);
}
