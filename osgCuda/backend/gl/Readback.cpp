#include "backend/gl/Readback.h"

#include "base/Errors.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

namespace osgCuda::detail {

class Readback::Batch
{
public:
    struct Item
    {
        Memory to;
        const void* from;
        const volatile unsigned* mark;
        unsigned serial;
    };

    bool arrive(bool wait)
    {
        // GL tells no other thread of a GPU that has hung or been reset.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        while (!collect()) {
            if (!wait)
                return false;
            if (std::chrono::steady_clock::now() > deadline)
                fail("GL has not delivered the results in a minute");
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
        return true;
    }

    bool collect()
    {
        const std::lock_guard lock(_mutex);
        if (_lost)
            fail("the GL context was destroyed before its results were collected; call flushResults() first");
        // The memory of results that were dropped may already serve a later frame.
        const auto isWhole = [](const Item& item) { return static_cast<int>(*item.mark - item.serial) >= 0; };
        if (!std::all_of(items.begin(), items.end(), isWhole))
            return false;
        for (const Item& item : std::exchange(items, {}))
            std::memcpy(item.to.address(), item.from, item.to.bytes);
        return true;
    }

    void abandon()
    {
        const std::lock_guard lock(_mutex);
        _lost = !items.empty();
    }

    std::vector<Item> items; ///< Under the mutex, once there is a fence.

private:
    std::mutex _mutex;
    bool _lost = false;
};

Readback::~Readback()
{
    for (const std::weak_ptr<Batch>& weak : _batches)
        if (const std::shared_ptr<Batch> batch = weak.lock()) {
            if (!gl::isContextLost()) {
                gl::finish();
                errorOf([&] { batch->collect(); });
            }
            batch->abandon();
        }
}

void Readback::add(const Memory& to, const std::function<void(const gl::Buffer&)>& queue)
{
    const std::size_t end = patternsIn(to.bytes) * sizeof(PixelBits);
    const auto [found, added] = _buffers.try_emplace(to.allocation, end + sizeof(PixelBits), gl::Buffer::Place::Host);
    const gl::Buffer& buffer = found->second;
    auto* mark = reinterpret_cast<unsigned*>(static_cast<char*>(buffer.mapped()) + end);
    if (added)
        *mark = _serial;
    queue(buffer);
    buffer.fill(end, sizeof(PixelBits), {{++_serial}}); // In the same buffer, so that no driver lets it overtake.
    if (!_open)
        _open = std::make_shared<Batch>();
    _open->items.push_back({to, buffer.mapped(), mark, _serial});
}

Device::Fence Readback::fence()
{
    gl::flush();
    _batches.erase(std::remove_if(_batches.begin(), _batches.end(), [](const auto& batch) { return batch.expired(); }),
                   _batches.end());
    _batches.push_back(_open);
    return [batch = std::move(_open)](bool wait) { return !batch || batch->arrive(wait); };
}

void Readback::sweep()
{
    for (auto it = _buffers.begin(); it != _buffers.end();)
        it = it->first.expired() ? _buffers.erase(it) : std::next(it);
}

} // namespace osgCuda::detail
