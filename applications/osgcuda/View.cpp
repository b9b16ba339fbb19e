// `osgcuda view`.
#include "Job.h"

#include <osgCuda/Inspector>

#include <osgGA/TrackballManipulator>
#include <osgViewer/Viewer>
#include <osgViewer/ViewerEventHandlers>

void view(const Job& job)
{
    const osg::ref_ptr<osgCuda::PostProcessNode> node = load(job);
    osgCuda::inspect(*node, true);
    // Kernels that are being edited are the ones that fault.
    for (osgCuda::KernelNode* each : nodesUnder(*node))
        each->setWaitForKernels(true);

    const osg::ref_ptr<osg::GraphicsContext::Traits> traits =
        new osg::GraphicsContext::Traits(osg::DisplaySettings::instance());
    traits->readDISPLAY();
    traits->setUndefinedScreenDetailsToDefaultScreen();
    std::tie(traits->width, traits->height) = sizeOf(job);
    traits->windowName = job.file + " - osgcuda";
    traits->windowDecoration = traits->doubleBuffer = true;
    const char* display = std::getenv("DISPLAY");
    const osg::ref_ptr<osg::GraphicsContext> window =
        display != nullptr && *display != '\0' ? osg::GraphicsContext::createGraphicsContext(traits) : nullptr;
    if (!window)
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime,
                             "osgcuda: cannot open a window; is DISPLAY set? `osgcuda render` needs none");

    osgViewer::Viewer viewer;
    viewer.setSceneData(node);
    aim(*viewer.getCamera(), *window);
    viewer.setCameraManipulator(new osgGA::TrackballManipulator);
    viewer.addEventHandler(new osgViewer::StatsHandler);
    viewer.addEventHandler(new osgViewer::WindowSizeHandler);
    viewer.setUseConfigureAffinity(false);
    viewer.realize();
    for (unsigned frame = 0; !viewer.done() && (!job.framesGiven || frame < job.frames); ++frame)
        viewer.frame();
}
