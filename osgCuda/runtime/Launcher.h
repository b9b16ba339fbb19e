#pragma once

#include "binding/BindingTable.h"
#include "plan/Arguments.h"
#include "runtime/ControlFlow.h"

namespace osgCuda::detail {

/// One frame of a planned program, as a pass sees it.
struct Frame
{
    const Snapshot& snapshot;
    const Program& program;
    const Plan& plan;
    const BindingTable& bindings;
    ResourceStore& resources;
    Device& device;
    double dt;
    const ControlFlow& flow;

    /// What an operand other than an image or buffer is in this frame. Throws Error.
    Value valueOf(const Operand& operand) const;
    /// Of an image that has a camera. Throws Error.
    CameraInfo cameraOf(const Program::Result& image) const;
};

/// How an image's camera was culled, or was when the image was saved. Throws Error for `entry` if it was not.
CameraLog::Record recordOf(ResourceId image, const Operand& entry, const BindingTable& bindings,
                           const Snapshot& snapshot);

/// Starts passes. It keeps its scratch memory, so that a steady frame allocates nothing.
class Launcher
{
public:
    void launch(const Frame& frame, std::size_t call, Module& module);

private:
    std::vector<ArgumentBytes> _arguments;
    std::vector<void*> _pointers;
};

/// Runs a callback pass. `state` is its own, from frame to frame.
void runCallback(const Frame& frame, std::size_t call, std::shared_ptr<void>& state);

} // namespace osgCuda::detail
