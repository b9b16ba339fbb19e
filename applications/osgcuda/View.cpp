// `osgcuda view`.
#include "Contexts.h"
#include "Inputs.h"

#include <osgCuda/Inspector>

#include <osgGA/TrackballManipulator>
#include <osgViewer/Viewer>
#include <osgViewer/ViewerEventHandlers>

void view(Job job)
{
    Inputs inputs(job, true);
    const osg::ref_ptr<osgCuda::KernelNode> node = load(job, inputs, false);
    osgCuda::inspect(*node, true);
    // Kernels that are being edited are the ones that fault.
    for (osgCuda::KernelNode* each : nodesUnder(*node)) {
        each->setWaitForKernels(true);
        each->setWaitForCompile(job.framesGiven); // Or all the frames might go by unprocessed.
    }

    const osg::ref_ptr<osg::GraphicsContext> window =
        openWindow(job.file + " - osgcuda", frameSize(job, node->getPipeline()));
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
    for (unsigned frame = 0; !viewer.done() && (!job.framesGiven || frame < job.frames); ++frame) {
        if (frame > 0)
            inputs.advance(*node);
        viewer.frame();
    }
    if (!viewer.done())
        node->flushResults(); // Waits for the last draw.
    throwAnyError(*node);
}
