#pragma once

#include "backend/Device.h"

#include <osgCuda/Results.h>

#include <mutex>

namespace osgCuda::detail {

/// Host memory that downloads take on the draw thread and give back on the update thread, since pinning is slow.
class HostPool
{
public:
    Memory take(Device& device, std::size_t bytes);
    void giveBack(Memory memory);

private:
    std::mutex _mutex;
    std::multimap<std::size_t, Memory> _free;
};

/// One frame's results on their way to the host. It outlives its context and device safely.
struct Download
{
    struct Item
    {
        std::string name;
        std::optional<Shape> shape; ///< For an image.
        Type type;                  ///< For a buffer.

        Memory memory;
    };

    Results results; ///< Without its images and buffers yet.
    std::vector<Item> items;
    Device::Fence arrived;
    std::shared_ptr<HostPool> pool;
    Shape frame = {}; ///< For the displayResult.

    /// Call once, after `arrived`.
    Results collect();
    /// Gives its memory back to the pool.
    void recycle();
};

} // namespace osgCuda::detail
