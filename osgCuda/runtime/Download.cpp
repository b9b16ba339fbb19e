#include "runtime/Download.h"

#include "model/Provenance.h"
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
    std::map<std::string, std::size_t> lengths;
    for (const Item& item : items)
        if (item.name.rfind(lengthResult, 0) == 0)
            lengths[item.name.substr(lengthResult.size())] = *static_cast<const std::uint32_t*>(item.memory.address());
    for (Item& item : items) {
        const auto length = lengths.find(item.name);
        const std::size_t bytes =
            std::min(item.memory.bytes, length != lengths.end() ? length->second * item.type.bytes : SIZE_MAX);
        const auto* data = static_cast<const unsigned char*>(item.memory.address());
        if (item.name == displayResult)
            results.images[item.name] = asShown(*item.shape, data, frame.width, frame.height);
        else if (item.shape)
            results.images[item.name] = toOsgImage(*item.shape, data);
        else if (item.name.rfind(lengthResult, 0) != 0)
            (results.buffers[item.name] = toOsgArray(item.type, data, bytes))
                ->setUserValue(lastExtent, item.type.lanes);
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
