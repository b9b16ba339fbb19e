#pragma once

#include "base/Counters.h"

#include <memory>

namespace osgCuda::detail {

/// One block of a device's memory, or of host memory for its copies. It frees itself on any thread, and keeps what it
/// needs for that alive.
class Allocation
{
public:
    explicit Allocation(void* address) : _address(address) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    virtual ~Allocation() = default;

    void* address() const { return _address; }

private:
    void* _address;
};

/// A range of an allocation, which it keeps alive.
struct Memory
{
    std::shared_ptr<const Allocation> allocation;
    std::size_t offset = 0;
    std::size_t bytes = 0;

    /// For kernels that take pointers, and for host memory.
    void* address() const { return static_cast<char*>(allocation->address()) + offset; }
    explicit operator bool() const { return allocation != nullptr; }
};

/// Counts an image or a block of memory, as a member of its owner.
class ByteTally
{
public:
    explicit ByteTally(std::size_t bytes) : _bytes(counters().liveBytes, bytes) { ++counters().allocations; }

private:
    Tally _bytes;
};

/// Counted memory at `address`, which `owner` frees.
template <class Owner> Memory ownedBy(Owner owner, void* address, std::size_t bytes)
{
    struct Owned final : Allocation
    {
        Owned(Owner frees, void* at, std::size_t size) : Allocation(at), owner(std::move(frees)), tally(size) {}
        Owner owner;
        ByteTally tally;
    };
    return {std::make_shared<Owned>(std::move(owner), address, bytes), 0, bytes};
}

/// Memory that lasts as long as something else does.
inline Memory borrowed(void* address, std::size_t bytes)
{
    return {std::make_shared<Allocation>(address), 0, bytes};
}

} // namespace osgCuda::detail
