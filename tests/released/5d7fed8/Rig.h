#pragma once

#include <osgCuda/HeadlessContext>
#include <osgCuda/KernelNode>

#include <osg/Texture2D>
#include <osgViewer/Viewer>

#include <cmath>
#include <cstdlib>
#include <iostream>

inline int failures = 0;

inline void expect(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE())
{
    if (!holds) {
        std::cout << file << ':' << line << ": failed\n";
        ++failures;
    }
}

template <class Action> bool refuses(Action action)
{
    try {
        action();
    } catch (const osgCuda::Error& error) {
        return error.kind() == osgCuda::Error::Kind::Input;
    }
    return false;
}

inline std::string variable(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline bool near(double a, double b)
{
    return std::abs(a - b) < 0.005;
}

inline float numberIn(const osgCuda::Results& results, const std::string& buffer, unsigned index = 0)
{
    return dynamic_cast<osg::FloatArray&>(*results.buffers.at(buffer)).at(index);
}

inline float redIn(const osgCuda::Results& results, const std::string& image, unsigned x = 0, unsigned y = 0)
{
    return results.images.at(image)->getColor(x, y).r();
}

/// A viewer of 4 by 2 pixels around a node. Its camera clears to (0.2, 0.4, 0.6).
struct Rig
{
    explicit Rig(osgCuda::KernelNode* drawn = new osgCuda::KernelNode) : node(drawn)
    {
        camera->setGraphicsContext(context);
        camera->setViewport(0, 0, 4, 2);
        camera->setClearColor({0.2F, 0.4F, 0.6F, 1});
        root->addChild(node);
        viewer.setSceneData(root);
        viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
        viewer.setUseConfigureAffinity(false);
        viewer.realize();
    }

    void request(std::vector<std::string> names)
    {
        node->setResultCallback(std::move(names), [this](const osgCuda::Results& arrived) { results = arrived; });
    }

    /// Draws at the simulation time 1.5, and throws the node's error.
    const osgCuda::Results& frame()
    {
        results = {};
        viewer.frame(1.5);
        node->flushResults();
        if (const std::optional<osgCuda::Error> error = node->getError())
            throw osgCuda::Error(*error);
        return results;
    }

    osgCuda::Results results;
    osgViewer::Viewer viewer;
    osg::Camera* camera = viewer.getCamera();
    osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(4, 2);
    osg::ref_ptr<osg::Group> root = new osg::Group;
    osg::ref_ptr<osgCuda::KernelNode> node;
};

void checkData();
void checkFiles();
void checkPasses();
void checkNodes();

/// Holds the kernels and pipelines.
inline std::string folder;
inline osgCuda::Backend backend = osgCuda::Backend::Cpu;
