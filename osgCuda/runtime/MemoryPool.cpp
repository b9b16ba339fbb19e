#include "runtime/MemoryPool.h"

namespace osgCuda::detail {

Memory MemoryPool::take(Device& device, std::size_t bytes)
{
    std::unique_lock lock(_mutex);
    if (auto node = _idle.extract(bytes))
        return std::move(node.mapped());
    lock.unlock();
    return (device.*_allocate)(bytes);
}

void MemoryPool::giveBack(Memory memory)
{
    const std::lock_guard lock(_mutex);
    if (const std::size_t bytes = memory.bytes; _idle.count(bytes) < _most)
        _idle.emplace(bytes, std::move(memory));
}

Memory MemoryPool::lend(Device& device, std::size_t bytes)
{
    // A list has another length in each frame, so sizes go up to the next with four significant bits.
    std::size_t grain = 256;
    while (grain * 16 <= bytes)
        grain *= 2;
    const Memory block = take(device, (bytes / grain + 1) * grain);
    const auto back = [block, pool = shared_from_this()](const Allocation*) { pool->giveBack(block); };
    return {{block.allocation.get(), back}, block.offset, bytes};
}

} // namespace osgCuda::detail
