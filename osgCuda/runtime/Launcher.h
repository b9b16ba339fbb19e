#pragma once

#include "runtime/ResourceStore.h"

namespace osgCuda::detail {

/// One frame of a planned program, as a pass sees it.
struct Frame
{
    const Snapshot& snapshot;
    const Program& program;
    const Plan& plan;
    const std::vector<const BoundImage*>& sources; ///< For each image; null if it has none.
    ResourceStore& resources;
    Device& device;
    double dt;

    /// What an entry other than an image or buffer is in this frame. Throws Error.
    Value valueOf(const Operand& entry) const;
};

/// How the camera of a matrix entry was culled. Throws Error if it was not.
CameraLog::Record recordOf(const Operand& matrix, const BoundImage& source, const Snapshot& snapshot);

/// Starts passes. It keeps its scratch memory, so that a steady frame allocates nothing.
class Launcher
{
public:
    void launch(const Frame& frame, std::size_t call, Module& module);

private:
    struct alignas(16) Slot
    {
        std::array<unsigned char, 64> bytes;
    };

    std::vector<Slot> _slots;
    std::vector<void*> _pointers;
};

/// Runs a callback pass. `state` is its own, from frame to frame.
void runCallback(const Frame& frame, std::size_t call, std::shared_ptr<void>& state);

} // namespace osgCuda::detail
