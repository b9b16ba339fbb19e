#pragma once

#include <atomic>
#include <cstdint>

namespace osgCuda::detail {

using Counter = std::atomic<std::uint64_t>;

/// What getCounters() reports.
struct AtomicCounters
{
    Counter handovers{0};
    Counter launches{0};
    Counter compilations{0};
    Counter registrations{0};
    Counter allocations{0};
    Counter waits{0};
    Counter liveRegistrations{0};
    Counter liveObjects{0};
    Counter liveBytes{0};
};

AtomicCounters& counters();

/// Adds to a counter for as long as it lives: as a member, it counts its owner.
class Tally
{
public:
    explicit Tally(Counter& counter = counters().liveObjects, std::uint64_t amount = 1)
        : _counter(counter), _amount(amount)
    {
        _counter += _amount;
    }
    Tally(const Tally&) = delete;
    Tally& operator=(const Tally&) = delete;
    ~Tally() { _counter -= _amount; }

private:
    Counter& _counter;
    std::uint64_t _amount;
};

} // namespace osgCuda::detail
