#pragma once

#include <osgCuda/Pass.h>
#include <osgCuda/Value.h>

#include <memory>

// CUDA's own opaque types, so that this header needs no toolkit.
struct CUstream_st;
struct CUarray_st;

namespace osgCuda {

namespace detail {
class CallbackContext;
}

/// What a callback pass works with. It is valid during the call, on the draw thread, with the device's primary
/// context current. Asking for something that the pass's `args` do not declare throws Error.
class OSGCUDA_EXPORT PassContext
{
public:
    struct Image
    {
        int width = 0;
        int height = 0;
        std::string format;            ///< As in a .osgcuda file.
        void* pointer = nullptr;       ///< For the entry "NAME": linear memory, bottom row first.
        std::size_t pitch = 0;         ///< Bytes a row of `pointer`.
        CUarray_st* array = nullptr;   ///< For "array:NAME", "texture:NAME" and "surface:NAME".
        unsigned long long object = 0; ///< The texture or surface object, for the last two.
        int depth = 1;                 ///< Slices, layers or faces.
    };

    struct Buffer
    {
        void* pointer = nullptr; ///< The same from frame to frame, unless it is swapped or its size changes.
        std::size_t count = 0;
    };

    PassContext(const PassContext&) = delete;
    PassContext& operator=(const PassContext&) = delete;
    virtual ~PassContext() = default;

    /// Queue all work here, and do not wait for it. A CUstream, which is also a cudaStream_t; null on cpu.
    virtual CUstream_st* stream() const = 0;

    virtual Image image(const std::string& name) const = 0;
    virtual Buffer buffer(const std::string& name) const = 0;

    /// A parameter, or an entry such as "frame.time" or "scene.view", as of the frame being drawn.
    virtual Value value(const std::string& entry) const = 0;

    /// The pass's own object for this graphics context and view, made at the first call; always ask for one type.
    /// It is destroyed on the draw thread, with the CUDA context current, when the passes or the backend change,
    /// after a failure at run time, or when the node goes.
    template <class State> State& state()
    {
        std::shared_ptr<void>& slot = stateSlot();
        if (!slot)
            slot = std::make_shared<State>();
        return *static_cast<State*>(slot.get());
    }

private:
    friend class detail::CallbackContext; // The only kind, so that methods can be added.
    PassContext() = default;
    virtual std::shared_ptr<void>& stateSlot() = 0;
};

/// A pass that calls the application, for NPP, cuFFT, TensorRT or kernels built by nvcc. Declare what it uses with
/// args() and what it writes with output(). An exception from it becomes the node's error. The function is copied
/// now and then, and several contexts may call it at once, so keep what changes in PassContext::state().
OSGCUDA_EXPORT Pass callback(std::function<void(PassContext&)> function, Origin origin = Origin::here());

} // namespace osgCuda
