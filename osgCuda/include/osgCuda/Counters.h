#pragma once

#include <osgCuda/Export.h>

#include <cstdint>

namespace osgCuda {

/// What the library has done in this process. In a steady frame only `handovers` grows.
struct Counters
{
    std::uint64_t compilations = 0;  ///< Runs of a compiler. A cached kernel counts none.
    std::uint64_t registrations = 0; ///< Textures made known to a backend.
    std::uint64_t handovers = 0;     ///< Trips from GL to the kernels and back.
};

/// May be called on any thread.
OSGCUDA_EXPORT Counters getCounters();

} // namespace osgCuda
