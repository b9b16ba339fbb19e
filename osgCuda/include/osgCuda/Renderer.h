#pragma once

#include <osgCuda/KernelNode.h>

namespace osgCuda {

/// A pipeline over its model, without a window. It has a GL context of its own, which is current only within a call; so
/// any thread may use it, one at a time. Everything here throws Error, and after that it can go on.
class OSGCUDA_EXPORT Renderer
{
public:
    struct Options
    {
        int width = 1280;
        int height = 720;
        int device = -1; ///< The GPU that renders, as for HeadlessContext.
        double fps = 60; ///< Frame N has the time N / fps.
    };

    /// Numbers as in a .npy: packed, with the last axis fastest and an image's top row first.
    struct Numbers
    {
        const void* data;
        std::string type; ///< As a buffer's: "uchar", "float" and so on.
        std::vector<std::size_t> shape;
    };

    /// What a frame depends on besides its number, parameters and inputs. It cannot tell of __device__ variables, nor
    /// of what a model's own callbacks remember.
    enum class History {
        None,
        LastFrame, ///< The frame before, or the parameters that a run started with: motion, frame.dt, `once`.
        AllFrames,
    };

    /// In a PostProcessNode, with the model that its [scene] names.
    Renderer(const Pipeline& pipeline, const Options& options);
    /// Any node, with the children that it has.
    Renderer(KernelNode* node, const Options& options);
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    /// For its backend, checks and timings. Its result callback is the renderer's.
    KernelNode& node() const;

    /// Unlike the node's, it takes only a parameter that is declared, with as many numbers and within its range.
    void setParameter(const std::string& name, const Value& value);
    /// Copies the content of an image or buffer, for all frames from the next on.
    void setInput(const std::string& name, const Numbers& numbers);
    /// Of one of the pipeline's cameras, or of the view for "scene", in place of its own pose, path or `follow`.
    void setPose(const std::string& camera, const osg::Vec3d& eye, const osg::Vec3d& lookAt, const osg::Vec3d& up);
    /// Of the first MatrixTransform or PositionAttitudeTransform of that name, in place of any animation path.
    void setTransform(const std::string& name, const osg::Matrixd& matrix);

    /// Renders the next frame, or that one, and waits for its images, buffers and "NAME.camera". The image "frame" is
    /// what a window would show. In a run that starts after frame 0, OSG's animations are as if it had started at 0.
    Results render(std::vector<std::string> outputs, std::optional<unsigned> number = {});

    /// Starts a new run, at frame 0 and with no history. Parameters, inputs, poses and transforms stay.
    void reset();

    History history() const;

private:
    struct OSGCUDA_HIDDEN State;
    std::unique_ptr<State> _state;
};

} // namespace osgCuda
