#include "backend/HostCopy.h"

#include "base/Counters.h"
#include "gl/Buffer.h"
#include "gl/Scopes.h"
#include "gl/Textures.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// The device's copy of one GL image or buffer. All links to that share it, as they would share a registration.
struct Mirror
{
    Mirror(Device& device, const GlImage& mirrored) : image(mirrored), array(device.createArray(image.shape))
    {
        if (array->hostPixels() == nullptr && gl::version() >= 45)
            between =
                borrowed(buffer.emplace(image.shape.bytes(), gl::Buffer::Place::Host).mapped(), image.shape.bytes());
        else if (array->hostPixels() == nullptr)
            between = device.allocateHost(image.shape.bytes());
        ++counters().registrations;
    }

    Mirror(Device& device, const GlBuffer& mirrored) : numbers(mirrored), memory(device.allocate(mirrored.bytes))
    {
        if (device.stream() != nullptr)
            between = device.allocateHost(mirrored.bytes);
        ++counters().registrations;
    }

    void transfer(bool toGl) const
    {
        if (void* host = memory ? (between ? between : memory).address() : nullptr)
            return toGl ? gl::upload(numbers, host) : gl::download(numbers, host);
        const gl::PackedTransfers packed(buffer ? buffer->name() : 0);
        void* pixels = buffer ? nullptr : between ? between.address() : array->hostPixels();
        if (toGl)
            gl::upload(image, pixels);
        else
            gl::download(image, pixels);
    }

    GlImage image;
    std::unique_ptr<Array> array;
    GlBuffer numbers;
    Memory memory;
    std::optional<gl::Buffer> buffer; ///< GL reaches its own mapped memory several times faster than any other.
    Memory between;                   ///< None on the cpu, where GL reads and writes the array itself.
    Tally tally{counters().liveRegistrations};
};

struct HostLink final : Link
{
    explicit HostLink(std::shared_ptr<Mirror> shared) : mirror(std::move(shared)) {}
    Array& array() override { return *mirror->array; }
    const Memory& memory() override { return mirror->memory; }

    std::shared_ptr<Mirror> mirror;
};

class HostCopy final : public Transport
{
public:
    explicit HostCopy(std::shared_ptr<Device> device) : _device(std::move(device)) {}

    std::unique_ptr<Link> link(const GlImage& image) override
    {
        if (image.target == GL_TEXTURE_2D_ARRAY && image.shape.isFlat()) // GL reads all layers or none.
            return nullptr;
        return std::make_unique<HostLink>(
            _mirrors.share({image.storage, image.layer}, [&] { return std::make_shared<Mirror>(*_device, image); }));
    }

    std::unique_ptr<Link> link(const GlBuffer& buffer) override
    {
        return std::make_unique<HostLink>(
            _buffers.share({buffer.storage, buffer.bytes}, [&] { return std::make_shared<Mirror>(*_device, buffer); }));
    }

    void acquire(const std::vector<Link*>& links) override
    {
        const std::vector<Mirror*>& read = mirrorsOf(links, &Link::fromGl);
        for (const Mirror* mirror : read)
            mirror->transfer(false);
        // Also with nothing to read: the last frame's uploads may still need their buffers.
        if (std::any_of(links.begin(), links.end(),
                        [](Link* link) { return static_cast<HostLink*>(link)->mirror->buffer.has_value(); }))
            gl::finish();
        for (Mirror* mirror : read)
            if (mirror->between)
                mirror->array ? _device->upload(*mirror->array, mirror->between.address())
                              : _device->upload(mirror->memory, mirror->between.address());
    }

    void release(const std::vector<Link*>& links) override
    {
        const std::vector<Mirror*>& written = mirrorsOf(links, &Link::toGl);
        for (Mirror* mirror : written)
            if (mirror->between)
                mirror->array ? _device->download(mirror->between, *mirror->array)
                              : _device->download(mirror->between, mirror->memory);
        // Also with nothing to bring back: the next frame overwrites the memory in between.
        _device->wait();
        for (const Mirror* mirror : written)
            mirror->transfer(true);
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
    Shared<std::pair<GlBuffer::Storage, std::size_t>, Mirror> _buffers;
    std::vector<Mirror*> _chosen;
};

} // namespace

std::unique_ptr<Transport> makeHostCopy(const std::shared_ptr<Device>& device)
{
    return std::make_unique<HostCopy>(device);
}

} // namespace osgCuda::detail
