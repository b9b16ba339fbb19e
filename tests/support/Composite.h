#pragma once

#include "support/Probe.h"

#include <osgViewer/CompositeViewer>

/// Views of one scene, each with a clear colour of its own.
class Composite
{
public:
    Composite(osg::Node* scene, osgViewer::Viewer::ThreadingModel threading) : _scene(scene)
    {
        viewer.setThreadingModel(threading);
        viewer.setUseConfigureAffinity(false);
    }

    void addView(osg::GraphicsContext* context, int x, int width)
    {
        const osg::ref_ptr<osgViewer::View> view = new osgViewer::View;
        osg::Camera& camera = *view->getCamera();
        camera.setGraphicsContext(context);
        lookAtUnitSquare(camera, width, 8);
        camera.setViewport(x, 0, width, 8);
        camera.setClearColor({static_cast<float>(width + 100) / 255, 0, 0, 1});
        view->setSceneData(_scene);
        _probes[width] = new Probe(camera);
        viewer.addView(view);
    }

    void frames(int count)
    {
        for (int i = 0; i < count; ++i)
            viewer.frame();
    }

    Rgba seenAtWidth(int width) { return _probes.at(width)->last(viewer); }

    osgViewer::CompositeViewer viewer;

private:
    osg::ref_ptr<osg::Node> _scene;
    std::map<int, osg::ref_ptr<Probe>> _probes;
};
