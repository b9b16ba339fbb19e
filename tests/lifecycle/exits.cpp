// Ends in the way that its argument names, after a node has drawn. The test is that nothing else happens.
#include <osgCuda/Counters>
#include <osgCuda/HeadlessContext>
#include <osgCuda/PassContext>
#include <osgCuda/PostProcessNode>

#include <osgDB/ReadFile>
#include <osgViewer/Viewer>

#include <unistd.h>

#include <atomic>
#include <iostream>
#include <thread>

namespace {

osg::ref_ptr<osg::Node> globalNode;
osg::ref_ptr<osgViewer::Viewer> globalViewer;

struct Swaps : osg::GraphicsContext::SwapCallback
{
    void swapBuffersImplementation(osg::GraphicsContext* context) override
    {
        context->swapBuffersImplementation();
        ++count;
    }

    std::atomic<int> count{0};
};

int end(const std::string& way, const std::string& file)
{
    const osg::ref_ptr<osgDB::Options> options = new osgDB::Options;
    if (way == "cached")
        options->setObjectCacheHint(osgDB::Options::CACHE_ALL);
    osg::ref_ptr<osgCuda::KernelNode> node = osgDB::readRefFile<osgCuda::KernelNode>(file, options);
    // Nobody collects the last of these.
    node->setResultCallback({"scene"}, [](const osgCuda::Results&) {});

    osg::ref_ptr<osgViewer::Viewer> viewer = new osgViewer::Viewer;
    const osg::ref_ptr<osg::GraphicsContext> context = new osgCuda::HeadlessContext(64, 64);
    const osg::ref_ptr<Swaps> swaps = new Swaps;
    context->setSwapCallback(swaps);
    viewer->getCamera()->setGraphicsContext(context);
    viewer->getCamera()->setViewport(0, 0, 64, 64);
    viewer->setThreadingModel(way == "exit-in-pass" ? osgViewer::Viewer::SingleThreaded
                                                    : osgViewer::Viewer::DrawThreadPerContext);
    viewer->setSceneData(node);
    for (int i = 0; i < 3; ++i)
        viewer->frame();
    node->flushResults();
    if (osgCuda::getCounters().handovers != 3)
        return 2;

    if (way == "exit-in-pass") {
        node->addPass(osgCuda::callback([](osgCuda::PassContext&) { std::exit(0); }).runsOnCpu());
    } else if (way == "compiling") {
        // As in a window, and with code that no cache has.
        const_cast<osg::GraphicsContext::Traits*>(context->getTraits())->pbuffer = false;
        node->addPass(
            osgCuda::pixel("scene + " + std::to_string(getpid()) + "." + std::to_string(time(nullptr))).output("late"));
    }
    viewer->frame();

    if (way == "exit-in-pass")
        return 3;
    if (way == "exit" || way == "compiling") {
        // The draw thread lives on, but between frames: in one, OSG itself would lose its statics under it.
        while (swaps->count < 4)
            std::this_thread::yield();
        std::exit(0);
    }
    if (way == "global-node")
        globalNode = node;
    if (way == "global-viewer") {
        viewer->stopThreading();
        globalViewer = viewer;
    }
    if (way == "node-first") {
        viewer->setSceneData(new osg::Group);
        node = nullptr;
    }
    viewer = nullptr;
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return argc == 3 ? end(argv[1], argv[2]) : 2;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
