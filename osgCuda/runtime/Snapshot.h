// What a node hands from cull to draw. The update traversal of the next frame may overlap that draw, so all of this
// is immutable, or locks itself, and none of it points back to the node.
#pragma once

#include "backend/Memory.h"
#include "binding/BoundImage.h"
#include "binding/BufferTable.h"
#include "program/Program.h"

#include <osgCuda/Backend.h>

#include <osg/Camera>

#include <atomic>
#include <memory>
#include <set>

namespace osgCuda::detail {

struct Compilation;
struct Feedback;

struct Settings
{
    Backend backend = Backend::Auto;
    int device = -1;
    bool waitForCompile = false;
    bool waitForKernels = false;
    bool timing = false;
    std::optional<bool> checked = {}; ///< By default, as `reloads`.
    bool reloads = false;
    bool strict = false;
    std::optional<double> timeLimit = {};
    std::set<Backend> keepingResults = {}; ///< On these, results stay on the device, for offline/Tensors.
};

/// What changes rarely. A new one makes the draw plan again.
struct Setup
{
    std::optional<Error> error; ///< If set, there is no program.
    Program program;

    Settings settings;
    std::shared_ptr<const Compilation> compiled = {}; ///< Of an edit that was tried out, so that no frame misses it.

    struct Input
    {
        std::weak_ptr<const Feedback> source;
        std::string output;
        Origin origin;
    };
    std::map<std::string, Input> inputs = {};
    bool feedsOthers = false;
    BoundBuffers buffers = {};
};

/// An image's content, in the memory of a device with that Device::gpu().
struct DeviceImage
{
    Memory memory;
    Shape shape;
    int gpu;
};

/// What may change every frame. The parameters follow the program's.
struct Values
{
    std::vector<Value> parameters;
    std::map<ResourceId, std::shared_ptr<const void>> buffers;   ///< Those that have data.
    std::map<ResourceId, osg::ref_ptr<const osg::Image>> images; ///< Data that has replaced the program's.
    std::map<ResourceId, CameraInfo> cameras;                    ///< Of images that have data.
    std::map<ResourceId, DeviceImage> tensors;                   ///< In place of their data.
    unsigned resets = 0;

    std::shared_ptr<const void> dataOf(ResourceId resource) const
    {
        const auto found = buffers.find(resource);
        return found != buffers.end() ? found->second : nullptr;
    }
};

/// Stands for one node in one view. The state that draws keep for it is freed once the last reference is gone.
struct ViewKey
{
    /// Set by releaseGLObjects and cleared by the next cull. The state is freed if it stays set.
    std::atomic<bool> released{false};
    mutable std::atomic<long> lastDrawn{-1}; ///< The frame, for a node that runs once in each.
};

/// A PostProcessNode's textures for one view. They follow its framebuffer, so only its draw thread makes and reads
/// them.
struct ViewImages
{
    std::shared_ptr<const BoundImages> images;
};

struct Snapshot
{
    std::shared_ptr<const Setup> setup;
    std::shared_ptr<const BoundImages> images; ///< New with each setup, and when a name gets another texture.
    std::shared_ptr<const Values> values;
    std::shared_ptr<const ViewKey> view;
    std::shared_ptr<const ViewImages> viewImages;    ///< Or null.
    std::shared_ptr<const BoundImages> cameraImages; ///< What the pipeline's cameras render for this view, or null.
    std::shared_ptr<const std::map<unsigned, std::string>> ids; ///< The names behind their `id`, or null.
    std::shared_ptr<Feedback> feedback;
    std::optional<Error> error; ///< Of this cull.
    CullId cull;
    const osg::Camera* camera = nullptr; ///< For Results.
    bool oncePerFrame = false;           ///< The views of a context then share a key, and the first that draws runs it.
    bool isEarly = false; ///< It runs only up to the Split, and leaves all reports to the frame's other snapshot.

    double time = 0;
    int viewportWidth = 0;
    int viewportHeight = 0;
};

} // namespace osgCuda::detail
