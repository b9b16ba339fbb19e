#pragma once

#include <osgCuda/Export.h>

#include <cstdint>

namespace osgCuda {

/// What the library has done in this process, and what it holds now, on all contexts together.
struct Counters
{
    // Totals. In a steady frame only the first two grow.
    std::uint64_t handovers = 0;     ///< Trips from GL to the kernels and back.
    std::uint64_t launches = 0;      ///< Kernels started for passes.
    std::uint64_t compilations = 0;  ///< Runs of a compiler. A cached kernel counts none.
    std::uint64_t registrations = 0; ///< Textures made known to a backend.
    std::uint64_t allocations = 0;   ///< Images and blocks of memory.
    std::uint64_t waits = 0;         ///< Runs of a node that waited for its kernels, to catch a fault in time.

    // What is held. All return to zero when the last context closes and the last results are delivered.
    std::uint64_t liveRegistrations = 0;
    std::uint64_t liveObjects = 0; ///< Of CUDA, GL and the cpu backend: memory, modules, streams, textures and so on.
    std::uint64_t liveBytes = 0;   ///< In those allocations. GL's textures are not counted.
};

/// May be called on any thread.
OSGCUDA_EXPORT Counters getCounters();

} // namespace osgCuda
