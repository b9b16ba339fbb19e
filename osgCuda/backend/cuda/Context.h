#pragma once

#include "backend/cuda/Driver.h"
#include "base/Counters.h"

#include <memory>
#include <type_traits>
#include <utility>

namespace osgCuda::detail {

/// A share in a device's primary context, which the runtime API, PyTorch and TensorRT use too.
class PrimaryContext
{
public:
    explicit PrimaryContext(int ordinal);
    PrimaryContext(const PrimaryContext&) = delete;
    PrimaryContext& operator=(const PrimaryContext&) = delete;
    ~PrimaryContext() { cuda().cuDevicePrimaryCtxRelease(_device); }

    int attribute(CUdevice_attribute which) const;
    /// Whether the application's cudaDeviceReset() has destroyed all that was made in it. No handle may be used then.
    bool wasReset() const noexcept;

    /// A push fails only while the driver shuts down, and then so does the pop.
    void push() const noexcept { cuda().cuCtxPushCurrent(_context); }
    static void pop() noexcept { cuda().cuCtxPopCurrent(nullptr); }

private:
    CUdevice _device = 0;
    CUcontext _context = nullptr;
    unsigned long long _id = 0;
};

/// With our stream in it.
class Context : public PrimaryContext
{
public:
    explicit Context(int ordinal);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    CUstream stream() const { return _stream; }

private:
    CUstream _stream = nullptr;
    Tally _tally;
};

using ContextPtr = std::shared_ptr<const Context>;

/// Owns one CUDA object. It may die on any thread, and then first waits for the work that may use the object.
template <class Object> class Handle
{
public:
    using Destroy = CUresult (*)(Object);

    Handle() = default;
    Handle(ContextPtr context, Object object, Destroy destroy)
        : _context(std::move(context)), _object(object), _destroy(destroy)
    {
        ++counters().liveObjects;
    }
    Handle(Handle&& other) noexcept { *this = std::move(other); }

    Handle& operator=(Handle&& other) noexcept
    {
        std::swap(_context, other._context);
        std::swap(_object, other._object);
        std::swap(_destroy, other._destroy);
        return *this;
    }

    ~Handle()
    {
        if (!_context)
            return;
        --counters().liveObjects;
        if (_context->wasReset())
            return;
        // Failures are ignored: after a fault, or at exit, there is nothing left to free.
        _context->push();
        if (!std::is_same_v<Object, CUevent>) // The driver defers these itself, and they die every frame.
            cuda().cuStreamSynchronize(_context->stream());
        _destroy(_object);
        Context::pop();
    }

    Object get() const { return _object; }
    explicit operator bool() const { return _context != nullptr; }

private:
    ContextPtr _context;
    Object _object{};
    Destroy _destroy = nullptr;
};

inline CUdeviceptr toDevice(const void* pointer)
{
    return reinterpret_cast<CUdeviceptr>(pointer);
}

inline void* toPointer(CUdeviceptr address)
{
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): addresses are unified.
}

} // namespace osgCuda::detail
