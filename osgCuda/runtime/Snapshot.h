// What a node hands from cull to draw. The update traversal of the next frame may overlap that draw, so all of this
// is immutable, or locks itself, and none of it points back to the node.
#pragma once

#include "binding/CameraLog.h"
#include "model/GlImage.h"
#include "program/Program.h"

#include <osgCuda/Backend.h>

#include <osg/Camera>
#include <osg/Texture2D>

#include <atomic>
#include <memory>

namespace osgCuda::detail {

struct Compilation;
class Mailbox;

/// The size and format that we gave to a texture that lacked them. While it still has those, they follow the input.
struct InferredShape
{
    std::mutex mutex;
    int width = 0;
    int height = 0;
    GLint internalFormat = 0;
};

inline bool hasSubload(const osg::Texture& texture)
{
    const auto* plain = dynamic_cast<const osg::Texture2D*>(&texture);
    return plain != nullptr && plain->getSubloadCallback() != nullptr;
}

/// Where GL has an image: a texture, or a buffer of a camera.
struct BoundImage
{
    osg::ref_ptr<osg::Texture> texture;
    int layer = 0;
    Aspect aspect = Aspect::Colour;
    std::shared_ptr<InferredShape> inferred = std::make_shared<InferredShape>();
    std::optional<osg::Camera::BufferComponent> buffer;
    std::shared_ptr<const CameraLog> camera;

    /// Whether the draw reads pixels that the update traversal may change.
    bool hasHostPixels() const
    {
        const auto index = static_cast<unsigned>(layer);
        return texture.valid() &&
               (hasSubload(*texture) || (index < texture->getNumImages() && texture->getImage(index) != nullptr));
    }

    bool sameImage(const BoundImage& o) const
    {
        return texture == o.texture && layer == o.layer && aspect == o.aspect && buffer == o.buffer &&
               (!buffer || camera == o.camera);
    }
};

using BoundImages = std::map<std::string, BoundImage>;

/// The name, among a view's sources, of the texture that a PostProcessNode shows.
inline const std::string displayBinding = "the display";

struct Settings
{
    Backend backend = Backend::Auto;
    int device = -1;
    bool waitForCompile = false;
    bool waitForKernels = false;
    bool timing = false;
};

/// What changes rarely. A new one makes the draw plan again.
struct Setup
{
    std::optional<Error> error; ///< If set, there is no program.
    Program program;
    BoundImages sources;
    Settings settings;
    std::shared_ptr<const Compilation> compiled = {}; ///< Of an edit that was tried out, so that no frame misses it.
};

/// What may change every frame. The lists follow the program's.
struct Values
{
    std::vector<Value> parameters;
    std::vector<std::shared_ptr<const Bytes>> buffers; ///< Null for a buffer without data.
    unsigned resets = 0;

    /// Null also for a buffer that specializing added.
    std::shared_ptr<const Bytes> dataOf(std::size_t buffer) const
    {
        return buffer < buffers.size() ? buffers[buffer] : nullptr;
    }
};

/// Stands for one node in one view. The state that draws keep for it is freed once the last reference is gone.
struct ViewKey
{
    /// Set by releaseGLObjects and cleared by the next cull. The state is freed if it stays set.
    std::atomic<bool> released{false};
    mutable std::atomic<long> lastDrawn{-1}; ///< The frame, for a node that runs once in each.
};

struct Snapshot
{
    std::shared_ptr<const Setup> setup;
    std::shared_ptr<const Values> values;
    std::shared_ptr<const ViewKey> view;
    std::shared_ptr<const BoundImages> viewImages; ///< A PostProcessNode's textures for this view, or null.
    std::shared_ptr<Mailbox> mailbox;
    const void* culler = nullptr;
    const osg::Camera* camera = nullptr; ///< For Results.
    bool oncePerFrame = false;           ///< The views of a context then share a key, and the first that draws runs it.
    unsigned frameNumber = 0;
    double time = 0;
    int viewportWidth = 0;
    int viewportHeight = 0;
};

} // namespace osgCuda::detail
