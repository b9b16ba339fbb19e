// GL has no addresses. So each block of memory and each image is a region, and a pointer or handle carries its region's
// number in its high word.
#pragma once

#include "ptx/Module.h"

namespace osgCuda::detail::ptx {

enum Region : unsigned {
    ReportRegion, ///< Where a shader tells of faults, and prints. No pointer leads there.
    SharedRegion,
    LocalRegion,
    ParameterRegion,
    VariableRegion,
    FirstResource,
    RegionLimit = 63,
};

/// Offsets are signed words.
constexpr std::size_t maxRegionBytes = 0x7ffffff0;

/// A pattern that a kernel's own numbers are unlikely to have, with room for a pointer that strays far.
constexpr std::uint32_t highWordOf(unsigned region)
{
    return 0x5a5a0000U + (region << 8U);
}

constexpr Bits baseOf(unsigned region)
{
    return Bits{highWordOf(region)} << 32U;
}

/// RegionLimit if it is no address.
constexpr unsigned regionOf(Bits address)
{
    const Bits region = ((address >> 32U) + 0x80 - highWordOf(0)) >> 8U;
    return region > ReportRegion && region < RegionLimit ? static_cast<unsigned>(region) : RegionLimit;
}

/// The region of which an instruction's addresses are plain offsets, if it names one.
inline std::optional<unsigned> windowOf(const Instruction& instruction)
{
    for (const auto& [space, region] : {std::pair("shared", SharedRegion), std::pair("shared::cta", SharedRegion),
                                        std::pair("local", LocalRegion), std::pair("param", ParameterRegion)})
        if (instruction.has(space))
            return region;
    return std::nullopt;
}

} // namespace osgCuda::detail::ptx
