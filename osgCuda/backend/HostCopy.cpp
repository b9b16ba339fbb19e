#include "backend/HostCopy.h"

#include "base/Counters.h"
#include "gl/Scopes.h"
#include "gl/Textures.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// The device's copy of one GL image. All links to that image share it, as they would share a registration.
struct Mirror
{
    Mirror(Device& device, const GlImage& mirrored)
        : image(mirrored), array(device.createArray(image.shape)),
          pinned(array->hostPixels() != nullptr ? Memory{} : device.allocateHost(image.shape.bytes()))
    {
        ++counters().registrations;
    }

    void* hostPixels() const { return pinned ? pinned.address() : array->hostPixels(); }

    GlImage image;
    std::unique_ptr<Array> array;
    Memory pinned; ///< None on the cpu, where GL reads and writes the array itself.
    Tally tally{counters().liveRegistrations};
};

struct HostLink final : Link
{
    explicit HostLink(std::shared_ptr<Mirror> shared) : mirror(std::move(shared)) {}
    Array& array() override { return *mirror->array; }

    std::shared_ptr<Mirror> mirror;
};

class HostCopy final : public Transport
{
public:
    explicit HostCopy(std::shared_ptr<Device> device) : _device(std::move(device)) {}

    std::unique_ptr<Link> link(const GlImage& image) override
    {
        if (image.target == GL_TEXTURE_2D_ARRAY) // GL reads all layers or none.
            return nullptr;
        return std::make_unique<HostLink>(
            _mirrors.share({image.storage, image.layer}, [&] { return std::make_shared<Mirror>(*_device, image); }));
    }

    void acquire(const std::vector<Link*>& links) override
    {
        const gl::PackedTransfers packed;
        for (Mirror* mirror : mirrorsOf(links, &Link::fromGl)) {
            gl::download(mirror->image, mirror->hostPixels());
            if (mirror->pinned)
                _device->upload(*mirror->array, mirror->pinned.address());
        }
    }

    void release(const std::vector<Link*>& links) override
    {
        const std::vector<Mirror*>& written = mirrorsOf(links, &Link::toGl);
        for (Mirror* mirror : written)
            if (mirror->pinned)
                _device->download(mirror->pinned, *mirror->array);
        // Also with nothing to bring back: the next frame overwrites the pinned memory.
        _device->wait();
        const gl::PackedTransfers packed;
        for (const Mirror* mirror : written)
            gl::upload(mirror->image, mirror->hostPixels());
    }

private:
    /// Each once, of the links that have the flag. Valid until the next call.
    const std::vector<Mirror*>& mirrorsOf(const std::vector<Link*>& links, bool Link::*flag)
    {
        _chosen.clear();
        for (const Link* link : links)
            if (link->*flag)
                _chosen.push_back(static_cast<const HostLink*>(link)->mirror.get());
        removeDuplicates(_chosen);
        return _chosen;
    }

    std::shared_ptr<Device> _device;
    Shared<std::pair<GlImage::Storage, int>, Mirror> _mirrors;
    std::vector<Mirror*> _chosen;
};

} // namespace

std::unique_ptr<Transport> makeHostCopy(const std::shared_ptr<Device>& device)
{
    return std::make_unique<HostCopy>(device);
}

} // namespace osgCuda::detail
