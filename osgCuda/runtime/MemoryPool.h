#pragma once

#include "backend/Device.h"

#include <mutex>

namespace osgCuda::detail {

/// Blocks that are used again, since allocating and pinning are slow. They may come back on any thread.
class MemoryPool : public std::enable_shared_from_this<MemoryPool>
{
public:
    using Allocate = Memory (Device::*)(std::size_t);
    /// For what an application may hold by the thousand, and then drop.
    static constexpr std::size_t few = 8;

    /// It keeps at `most` that many idle blocks of one size.
    explicit MemoryPool(Allocate allocate, std::size_t most = SIZE_MAX) : _allocate(allocate), _most(most) {}

    Memory take(Device& device, std::size_t bytes);
    void giveBack(Memory memory);
    /// Takes a block that comes back when its last Memory is gone.
    Memory lend(Device& device, std::size_t bytes);

private:
    Allocate _allocate;
    std::size_t _most;
    std::mutex _mutex;
    std::multimap<std::size_t, Memory> _idle;
};

} // namespace osgCuda::detail
