// For the tests of a pipeline's cameras.
#pragma once

#include "support/Rig.h"

#include <osg/MatrixTransform>

/// A node with the camera "cam" of 64x48, whose images are named as its outputs.
struct Filming
{
    /// `keys` are the camera's others, and `more` is the rest of the file.
    explicit Filming(const std::string& keys = "eye = [0, -10, 0]\nlook_at = [0, 0, 0]\nfov = 60",
                     const std::string& more = "",
                     osgViewer::Viewer::ThreadingModel threading = osgViewer::Viewer::SingleThreaded)
        : rig(16, 16, threading)
    {
        folder.write("drive.path", "0 0 0 5 0 0 0 1\r\n\r\n0.05 3 0 5 0 0 0 1");
        node->loadPipeline(folder.write(
            "a.osgcuda",
            "[cameras.cam]\nsize = [64, 48]\noutputs = { colour = 'color', color2 = 'color2', depth = 'depth', "
            "stencil = 'stencil', distance = 'distance', position = 'position', normal = 'normal', id = 'id', motion = "
            "'motion' }\n" +
                keys + "\n" + more));
        rig.add({node});
    }

    void add(const std::string& name, const osg::ref_ptr<osg::Node>& child) const
    {
        child->setName(name);
        node->addChild(child);
    }

    void shoot(std::vector<std::string> names, int frames = 1)
    {
        names.emplace_back("cam.camera");
        results = resultsOf(rig, *node, names, frames);
    }

    /// Row 0 is the bottom row.
    template <class T> T at(const std::string& image, unsigned x, unsigned y) const
    {
        T value{};
        std::memcpy(static_cast<void*>(&value), results.images.at(image)->data(x, y), sizeof value);
        return value;
    }

    const osgCuda::CameraInfo& camera() const { return results.cameras.at("cam"); }
    std::string nameAt(unsigned x, unsigned y) const
    {
        return at<unsigned>("id", x, y) == 0 ? "nothing" : camera().ids.at(at<unsigned>("id", x, y));
    }

    Folder folder;
    Node node = new osgCuda::KernelNode;
    osgCuda::Results results;
    Rig rig;
};

/// Of the default camera, in pixels.
inline const double focalLength = 24 / std::tan(osg::PI / 6);

/// An unlit square at that y, which faces the default camera.
inline osg::ref_ptr<osg::Geometry> wall(float x, float y, float z, float half, const osg::Vec4& colour = {1, 1, 1, 1})
{
    osg::ref_ptr<osg::Geometry> quad =
        osg::createTexturedQuadGeometry({x - half, y, z - half}, {2 * half, 0, 0}, {0, 0, 2 * half});
    quad->setColorArray(new osg::Vec4Array(1, &colour), osg::Array::BIND_OVERALL);
    quad->getOrCreateStateSet()->setMode(GL_LIGHTING, osg::StateAttribute::OFF);
    return quad;
}

inline osg::ref_ptr<osg::MatrixTransform> placed(const osg::Matrixd& matrix, osg::Node* child)
{
    osg::ref_ptr<osg::MatrixTransform> transform = new osg::MatrixTransform(matrix);
    transform->addChild(child);
    return transform;
}
