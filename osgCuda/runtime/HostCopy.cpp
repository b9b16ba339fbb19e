#include "runtime/HostCopy.h"

#include "compute/Counters.h"
#include "gl/Textures.h"

namespace osgCuda::detail {
namespace {

class HostLink final : public Link
{
public:
    HostLink(Device& device, const GlImage& image)
        : _image(image), _array(device.createArray(image.shape)),
          _pinned(_array->hostPixels() != nullptr ? nullptr : device.allocateHost(image.shape.bytes()))
    {
    }

    Array& array() override { return *_array; }
    const GlImage& image() const { return _image; }

    /// Null on the cpu, where GL reads and writes the array itself.
    void* pinned() const { return _pinned.get(); }
    void* hostPixels() const { return _pinned ? _pinned.get() : _array->hostPixels(); }

private:
    GlImage _image;
    std::unique_ptr<Array> _array;
    Memory _pinned;
};

class HostCopy final : public Transport
{
public:
    explicit HostCopy(std::shared_ptr<Device> device) : _device(std::move(device)) {}

    std::unique_ptr<Link> link(const GlImage& image) override
    {
        if (image.target == GL_TEXTURE_2D_ARRAY) // GL reads all layers or none.
            return nullptr;
        ++counters().registrations;
        return std::make_unique<HostLink>(*_device, image);
    }

    void acquire(const std::vector<Link*>& links) override
    {
        const gl::PackedTransfers packed;
        for (Link* each : links)
            if (auto& link = static_cast<HostLink&>(*each); link.fromGl) {
                gl::download(link.image(), link.hostPixels());
                if (link.pinned() != nullptr)
                    _device->copy(link.array(), link.pinned());
            }
    }

    void release(const std::vector<Link*>& links) override
    {
        for (Link* each : links)
            if (auto& link = static_cast<HostLink&>(*each); link.toGl && link.pinned() != nullptr)
                _device->copy(link.pinned(), link.array());
        // Also with nothing to bring back: the next frame overwrites the pinned memory.
        _device->wait();
        const gl::PackedTransfers packed;
        for (Link* each : links)
            if (const auto& link = static_cast<HostLink&>(*each); link.toGl)
                gl::upload(link.image(), link.hostPixels());
    }

private:
    std::shared_ptr<Device> _device;
};

} // namespace

std::unique_ptr<Transport> makeHostCopy(std::shared_ptr<Device> device)
{
    return std::make_unique<HostCopy>(std::move(device));
}

} // namespace osgCuda::detail
