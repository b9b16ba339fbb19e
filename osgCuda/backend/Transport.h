#pragma once

#include "backend/Device.h"
#include "model/GlImage.h"

#include <algorithm>

namespace osgCuda::detail {

/// One GL image as a device's array, or one GL buffer as its memory.
class Link
{
public:
    virtual ~Link() = default;

    // The one of its kind is valid between Transport::acquire() and release().
    virtual Array& array() = 0;
    virtual const Memory& memory() = 0;

    bool fromGl = false; ///< The kernels need what the texture holds.
    bool toGl = false;   ///< The texture needs what the kernels leave.
};

/// Brings GL's textures to a device and back. Used on the draw thread, with GL and the device current.
class Transport
{
public:
    virtual ~Transport() = default;

    /// Null if this transport does not take the image, which must then be staged.
    virtual std::unique_ptr<Link> link(const GlImage& image) = 0;
    /// Throws Error.
    virtual std::unique_ptr<Link> link(const GlBuffer& buffer) = 0;

    /// One handover: all links go in one call each way. Links to one image share their pixels in between.
    virtual void acquire(const std::vector<Link*>& links) = 0;
    /// Follows every acquire(), even one that threw. Links that are left out go back to GL in an unknown state.
    virtual void release(const std::vector<Link*>& links) = 0;
};

/// For transports: finds what several links own together, for as long as one does.
template <class Key, class Item> class Shared
{
public:
    /// `make` may return null.
    template <class Make> std::shared_ptr<Item> share(const Key& key, Make make)
    {
        for (auto it = _items.begin(); it != _items.end();)
            it = it->second.expired() ? _items.erase(it) : std::next(it);
        std::weak_ptr<Item>& known = _items[key];
        std::shared_ptr<Item> item = known.expired() ? make() : known.lock();
        known = item;
        return item;
    }

private:
    std::map<Key, std::weak_ptr<Item>> _items;
};

template <class Item> void removeDuplicates(std::vector<Item*>& items)
{
    std::sort(items.begin(), items.end(), std::less<>());
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace osgCuda::detail
