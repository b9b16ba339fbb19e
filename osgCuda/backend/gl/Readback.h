#pragma once

#include "backend/Device.h"
#include "gl/Buffer.h"

namespace osgCuda::detail {

/// Brings results to the host with no stall. They are collected on the update thread, where GL cannot be asked. So each
/// lands in mapped memory, with a serial number behind it that tells when it is whole.
class Readback
{
public:
    Readback() = default;
    Readback(const Readback&) = delete;
    Readback& operator=(const Readback&) = delete;
    /// Results that are under way are finished, unless the context is lost.
    ~Readback();

    /// `queue` must queue the copy to the start of the buffer that it gets. Throws Error.
    void add(const Memory& to, const std::function<void(const gl::Buffer&)>& queue);
    /// Fills the host memory of all that was added since the last.
    Device::Fence fence();
    /// Frees what served host memory that is gone.
    void sweep();

private:
    class Batch;

    std::map<std::weak_ptr<const Allocation>, gl::Buffer, std::owner_less<>> _buffers;
    std::vector<std::weak_ptr<Batch>> _batches;
    std::shared_ptr<Batch> _open;
    unsigned _serial = 0;
};

} // namespace osgCuda::detail
