#pragma once

#include <osgCuda/Backend.h>
#include <osgCuda/Pipeline.h>
#include <osgCuda/Results.h>
#include <osgCuda/Timings.h>

#include <osg/Camera>
#include <osg/Group>
#include <osg/PrimitiveSet>
#include <osg/Texture>

#include <memory>

namespace osgDB {
class Options;
}

namespace osgCuda {

class KernelNode;

namespace detail {
class NodeState;
NodeState& stateOf(const KernelNode& node);
} // namespace detail

/// For KernelNode::setTexture(): a Texture2DArray or TextureCubeMap as a whole.
inline constexpr unsigned allLayers = ~0U;

/// A group that runs a pipeline on the application's textures, once for each view and eye that draws it: by default
/// after its sibling PRE_RENDER cameras and before the main scene, which so shows the result in the same frame.
///
/// Call its methods where OSG lets you change a scene graph: in the update or event traversal, or between frames.
/// A frame that is still being drawn keeps what it had. A setter's mistake becomes the node's error, unless it says
/// otherwise.
class OSGCUDA_EXPORT KernelNode : public osg::Group
{
public:
    KernelNode();
    /// Copies the pipeline and the settings, but no persistent state. A deep copy has its own arrays and images; bound
    /// textures and cameras are shared even then, since others in the graph render and show them.
    KernelNode(const KernelNode& other, const osg::CopyOp& copy = osg::CopyOp::SHALLOW_COPY);
    META_Node(osgCuda, KernelNode)

    /// Replaces the passes, parameters and buffers, those of earlier setters too. Bound textures and cameras stay.
    void setPipeline(Pipeline pipeline);
    const Pipeline& getPipeline() const;
    /// The same from a .osgcuda file, whose model is not loaded. If that fails, it returns false; the node then has
    /// the error, and the file's [scene] alone.
    bool loadPipeline(const std::string& file, const osgDB::Options* options = nullptr);

    void addPass(Pass pass);
    /// Watches the pipeline's file, kernels, includes and data in the event traversal. An edit is compiled on another
    /// thread, and then takes over with the parameters and persistent state whose declarations it did not change. A
    /// broken one becomes getError(), and the last good pipeline goes on.
    void setAutoReload(bool reload);

    /// Declares the parameter if it is new. Its range is for panels and files, and is not enforced here.
    void setParameter(const std::string& name, const Value& value, const Origin& origin = Origin::here());
    /// Fills a buffer, declaring it if it is new, now and after each of the array's dirty(). One that a pass writes
    /// starts each frame from the array, unless it is persistent. Nothing is written back to the array. dirty() does
    /// not wake a viewer that draws on demand; calling this again does.
    void setBuffer(const std::string& name, const osg::Array* array, const Origin& origin = Origin::here());
    /// Fills an image with a copy of those pixels, declaring it if it is new. Another of the same size and format costs
    /// only its upload, as for the frames of a video. `camera` gives it matrices.
    void setImage(const std::string& name, const osg::Image* image, const std::optional<CameraInfo>& camera = {},
                  const Origin& origin = Origin::here());
    /// Starts an image or buffer, in each frame, as `source` has left its `output`; null undoes that. The copy is made
    /// on the device, so that node must run before this one, on the same backend. A node keeps no source alive.
    void setInput(const std::string& name, KernelNode* source, const std::string& output,
                  const Origin& origin = Origin::here());

    /// Binds an image to a texture's colour or depth; null unbinds it. `layer` is a layer of a Texture2DArray, a
    /// TextureCubeMap::Face, or allLayers. A Texture3D is a volume, and a TextureBuffer a buffer. An output without a
    /// size or format takes them from the input. The texture is marked DYNAMIC and not to be resized, so that OSG
    /// neither merges it with another nor rescales its image. If no StateSet holds it, the node runs its update
    /// callback, so that an osg::ImageSequence plays; set that first.
    void setTexture(const std::string& name, osg::Texture* texture, unsigned layer = 0);
    /// What the image is bound to, or null.
    osg::Texture* getTexture(const std::string& name) const;
    /// As setTexture(), for the stencil of a depth-stencil texture.
    void setStencilTexture(const std::string& name, osg::Texture* texture, unsigned layer = 0);
    /// Binds a buffer to any array of an osg::Geometry, in a buffer object of its own; null unbinds it. Passes work on
    /// GL's copy, which lasts until the array's dirty(). The array keeps its numbers, and so its bound and what picking
    /// finds. The next update traversal finds the geometries that draw it, and has them use buffer objects.
    void setVertexArray(const std::string& name, osg::Array* array);
    /// The same for an index list. A primitive with an index past the geometry's vertices is not drawn.
    void setIndexArray(const std::string& name, osg::DrawElements* indices);
    /// Has a buffer of one uint, which is declared if it is new, say how many of the vertices or indices of a
    /// DrawArrays or DrawElements are drawn.
    void setDrawCount(const std::string& name, osg::PrimitiveSet* primitives);

    /// Binds an image to a buffer of a camera that draws before this node: a renderbuffer, or the window's.
    void setCameraBuffer(const std::string& name, osg::Camera* camera, osg::Camera::BufferComponent buffer);
    /// Names the camera that renders a bound texture, for NAME.projection and NAME.view; null unbinds the camera, and
    /// its buffer. A named camera gets a cull callback, beside its own. A node keeps no camera alive.
    void setCamera(const std::string& name, osg::Camera* camera);

    /// Where the node runs among its sibling cameras, as on osg::Camera; but by default after all others of that order,
    /// so POST_RENDER sees what HUD cameras drew. The default order is PRE_RENDER, and NESTED_RENDER means that too.
    void setRenderOrder(osg::Camera::RenderOrder order, int number = std::numeric_limits<int>::max());
    /// Runs the node as one more FinalDrawCallback of `camera` instead; null undoes that. The node must still be in
    /// a scene that the camera's context draws; once that is culled after the camera has drawn, values lag a frame.
    void setDrawCamera(osg::Camera* camera);
    /// Runs only for the first view of each context and frame, with one state: for sensors that no view affects.
    void setOncePerFrame(bool once);

    /// `device` is CUDA's number; -1 takes the GPU that renders.
    void setBackend(Backend backend, int device = -1);
    /// The backend of the last draw; Auto before the first.
    Backend getActiveBackend() const;
    /// In a window, frames go on unprocessed while kernels compile, unless this is set. A pbuffer always waits.
    void setWaitForCompile(bool wait);
    /// Waits for every pass of every frame, where the default is the first frames after a change. That costs some
    /// overlap, but a kernel that faults late then cannot stall GL.
    void setWaitForKernels(bool wait);

    /// Has a kernel's mistakes reported with their line, where the backend can. By default as setAutoReload().
    void setChecked(bool checked);
    /// Checks, and makes errors of the warnings and of NaN or infinity in an output. It waits for every pass.
    void setStrict(bool strict);
    /// With checks, how long one thread of a kernel may run: by default 10 seconds, and with 0 for ever. Throws Error.
    void setTimeLimit(double seconds);

    /// Brings images, buffers and "NAME.camera" back without stalling. `callback` gets each frame's, in order, in a
    /// later update traversal. No names, or no callback, ends that. Results that are under way go to whichever
    /// callback is set when they arrive, so flush before you change it. What it throws passes to the caller of frame().
    /// It may remove nodes. If no update traversal reaches the node, the last 16 frames' results are kept.
    void setResultCallback(std::vector<std::string> names, std::function<void(const Results&)> callback);
    /// Waits for the frames that are under way, and delivers their results.
    void flushResults();

    /// Makes persistent images and buffers start again, and once-passes run again, in every view.
    void reset();

    /// Measures each pass on the device, without waiting for it.
    void setTimingEnabled(bool enabled);
    /// Of the latest run whose times have arrived, in any view; empty before that. Any thread may ask.
    Timings getTimings() const;

    /// Why the last draw did not run the passes, or the last file or edit was refused. It also goes to osg::notify,
    /// once. Any thread may ask.
    std::optional<Error> getError() const;
    /// Checks the pipeline and compiles its kernels, with no GPU or GL, and runs nothing. Throws Error. A bound
    /// texture counts as having the size and format that were set on it, or else those of an unbound image.
    void check();

    void traverse(osg::NodeVisitor& visitor) override;
    osg::BoundingSphere computeBound() const override;
    void resizeGLObjectBuffers(unsigned contexts) override;
    void releaseGLObjects(osg::State* state = nullptr) const override;

protected:
    ~KernelNode() override;

private:
    friend detail::NodeState& detail::stateOf(const KernelNode& node);

    OSGCUDA_HIDDEN void keepUpdating(bool busy);
    OSGCUDA_HIDDEN void changed();
    OSGCUDA_HIDDEN void passesChanged();

    std::unique_ptr<detail::NodeState> _state;
};

} // namespace osgCuda
