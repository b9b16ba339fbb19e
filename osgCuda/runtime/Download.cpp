#include "runtime/Download.h"

#include "model/Provenance.h"
#include "model/Shown.h"
#include "program/OwnNames.h"

namespace osgCuda::detail {

osg::ref_ptr<osg::BufferData> Download::Item::toOsg(const Memory& host) const
{
    const auto* data = static_cast<const unsigned char*>(host.address());
    if (shape)
        return toOsgImage(*shape, data);
    const osg::ref_ptr<osg::Array> array = toOsgArray(type, data, host.bytes);
    array->setUserValue(lastExtent, type.lanes);
    return array;
}

Results Download::collect()
{
    std::map<std::string, std::size_t> lengths;
    for (const Item& item : items)
        if (item.name.rfind(lengthResult, 0) == 0)
            lengths[item.name.substr(lengthResult.size())] = *static_cast<const std::uint32_t*>(item.memory.address());
    const auto inUse = [&](const Item& item) {
        const auto length = lengths.find(item.name);
        return Memory{
            item.memory.allocation, item.memory.offset,
            std::min(item.memory.bytes, length != lengths.end() ? length->second * item.type.bytes : SIZE_MAX)};
    };
    for (const Item& item : items)
        if (item.name == displayResult)
            results.images[item.name] = asShown(*item.shape, static_cast<const unsigned char*>(item.memory.address()),
                                                frame.width, frame.height);
        else if (item.shape)
            results.images[item.name] = item.toOsg(item.memory)->asImage();
        else if (item.name.rfind(lengthResult, 0) != 0)
            results.buffers[item.name] = item.toOsg(inUse(item))->asArray();
    for (Item& item : kept)
        item.memory = inUse(item);
    recycle();
    return std::move(results);
}

void Download::recycle()
{
    for (Item& item : items)
        pool->giveBack(std::move(item.memory));
}

} // namespace osgCuda::detail
