#pragma once

#include "runtime/Snapshot.h"
#include "scene/BoundArray.h"

#include <osgCuda/KernelNode.h>

#include <osgDB/Options>

namespace osgCuda::detail {

class CameraWatch;

/// What the application has told a node. Plain data, copied with the node.
struct NodeConfig
{
    struct Placement
    {
        osg::Camera::RenderOrder order = osg::Camera::PRE_RENDER;
        int number = std::numeric_limits<int>::max();
        bool oncePerFrame = false;
    };

    /// Of KernelNode::setInput().
    struct Input
    {
        osg::observer_ptr<KernelNode> source;
        std::shared_ptr<const std::string> output; ///< The source exports it for as long as this lives.
        Origin origin;
    };

    Pipeline pipeline;
    std::optional<Error> loadError;
    osg::ref_ptr<const osgDB::Options> options; ///< That the file was loaded with, for reloading it.
    BoundImages images;
    std::map<std::string, DeviceImage> tensors; ///< In place of the data of the pipeline's images.
    BoundArrays arrays;
    BoundArrays drawCounts;
    /// For every texture that was ever bound and still lives, since it may be bound again.
    std::vector<std::pair<osg::observer_ptr<osg::Texture>, std::shared_ptr<InferredShape>>> inferred;
    std::map<std::string, std::shared_ptr<CameraWatch>> cameras;
    Settings settings;
    std::map<std::string, Input> inputs;
    std::vector<std::weak_ptr<const std::string>> exports;
    Placement placement;
    std::vector<std::string> results;
    std::function<void(const Results&)> resultCallback;
    unsigned resets = 0;
    bool displays = false; ///< Of a PostProcessNode.
    bool blends = false;
    std::optional<Pipeline::Scene::Scope> scope; ///< That the application set, which a new pipeline takes on.
    std::string shown;                           ///< The image that the inspector shows in place of the result.
    std::string shownAs;                         ///< A pixel pass for that, or empty.
};

} // namespace osgCuda::detail
