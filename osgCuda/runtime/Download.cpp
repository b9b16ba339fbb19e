#include "runtime/Download.h"

#include "model/Shown.h"
#include "program/OwnNames.h"

namespace osgCuda::detail {

Memory HostPool::take(Device& device, std::size_t bytes)
{
    std::unique_lock lock(_mutex);
    if (auto node = _free.extract(bytes))
        return std::move(node.mapped());
    lock.unlock();
    return device.allocateHost(bytes);
}

void HostPool::giveBack(Memory memory)
{
    const std::lock_guard lock(_mutex);
    const std::size_t bytes = memory.bytes;
    _free.emplace(bytes, std::move(memory));
}

Results Download::collect()
{
    for (Item& item : items) {
        const auto* data = static_cast<const unsigned char*>(item.memory.address());
        if (item.name == displayResult)
            results.images[item.name] = asShown(*item.shape, data, frame.width, frame.height);
        else if (item.shape)
            results.images[item.name] = toOsgImage(*item.shape, data);
        else
            results.buffers[item.name] = toOsgArray(item.type, data, item.memory.bytes);
    }
    recycle();
    return std::move(results);
}

void Download::recycle()
{
    for (Item& item : items)
        pool->giveBack(std::move(item.memory));
}

} // namespace osgCuda::detail
