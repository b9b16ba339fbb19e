// The ordinary OSG around each example, so that an example shows only its osgCuda.
#pragma once

#include <osgCuda/KernelNode>

#include <osg/Texture2D>

constexpr int exampleWidth = 960;
constexpr int exampleHeight = 540;

/// A file in the project's data folder.
std::string dataFile(const std::string& name);

/// A camera that renders the harbour into `texture`, which it gives a size and the format RGBA8.
osg::ref_ptr<osg::Camera> renderHarbour(osg::Texture2D* texture);

/// A quad over the whole view.
osg::ref_ptr<osg::Node> showTexture(osg::Texture2D* texture);

/// Shows the subgraphs in a window; or, given a file's name as the argument, saves one frame there. Returns the exit
/// status, which is 1 if a KernelNode has an error.
int runExample(int argc, char** argv, std::initializer_list<osg::ref_ptr<osg::Node>> subgraphs);
