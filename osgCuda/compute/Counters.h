#pragma once

#include <atomic>
#include <cstdint>

namespace osgCuda::detail {

/// What getCounters() reports.
struct AtomicCounters
{
    std::atomic<std::uint64_t> compilations{0};
    std::atomic<std::uint64_t> registrations{0};
    std::atomic<std::uint64_t> handovers{0};
};

AtomicCounters& counters();

} // namespace osgCuda::detail
