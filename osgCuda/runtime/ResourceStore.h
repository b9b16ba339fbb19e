#pragma once

#include "backend/Transport.h"
#include "runtime/Download.h"
#include "runtime/Snapshot.h"

namespace osgCuda::detail {

/// The device's storage for the images and buffers of one node in one view. Indices follow the program's.
class ResourceStore
{
public:
    explicit ResourceStore(Device& device) : _device(device) {}

    /// Allocates what the plan needs, keeping what persists and has not changed. `links` has one for each image that
    /// is in a texture, and must stay valid until the next call, as must the program.
    void prepare(const Program& program, const Plan& plan, const std::vector<Link*>& links);

    /// Makes an image start again from its initial content.
    void forget(std::size_t image) { _images[image].fresh = true; }

    /// Gives their content to what is new, has new data, or was reset by the application.
    void beginFrame(const Values& values);

    /// Any step but Run.
    void perform(const Plan::Step& step);

    Array& array(std::size_t image) const;
    void* imageMemory(std::size_t image) const { return ownerOf(image).memory.get(); }
    void* bufferMemory(std::size_t buffer) const { return _buffers[buffer].memory.get(); }

    /// Queues the copies of the program's results.
    Download download(const Snapshot& snapshot);

private:
    struct Image
    {
        std::string name;
        Plan::Image planned;
        Pipeline::Image spec;
        Link* link = nullptr;
        std::unique_ptr<Array> array;
        Memory memory;
        bool fresh = true;

        bool needsArray() const { return planned.inArray && link == nullptr && !planned.borrowsFrom; }
        bool needsMemory() const { return planned.inMemory && !planned.borrowsFrom; }
    };

    struct Buffer
    {
        std::string name;
        Type type;
        std::size_t count = 0;
        bool persistent = false;
        std::optional<double> initial;
        Memory memory;
        std::shared_ptr<const Bytes> data;
        bool fresh = true;
    };

    const Image& ownerOf(std::size_t image) const
    {
        return _images[_images[image].planned.borrowsFrom.value_or(image)];
    }
    void resetImage(std::size_t index);
    void resetBuffer(std::size_t index);

    Device& _device;
    const Program* _program = nullptr;
    std::vector<Image> _images;
    std::vector<Buffer> _buffers;
    unsigned _resets = 0;
    std::shared_ptr<HostPool> _pool;
};

} // namespace osgCuda::detail
