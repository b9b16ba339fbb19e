#pragma once

#include <array>
#include <cstddef>

namespace osgCuda::detail {

using Size2 = std::array<int, 2>;

/// What planning and generated code must know of a kind of device. Each backend has one.
struct DeviceTraits
{
    /// Its memory is the host's, so kernels and callbacks cannot be given CUDA's pointers, arrays, objects or stream.
    bool isHost = false;

    // CUDA's limits hold on every device, so that none runs what a GPU would refuse.
    std::array<std::size_t, 3> maxBlock{1024, 1024, 64};
    std::array<std::size_t, 3> maxGrid{2147483647, 65535, 65535};
    unsigned warp = 32;
    std::size_t maxFusedImages = 64; ///< That a kernel of several pixel passes may load and store.

    // A tile is the most pixels that one thread makes. These are the fastest of those tried on an H100, where a warp
    // should cover 64 bytes of 8 rows, which is how the GPU lays out an array.
    Size2 pixelTile{4, 2};
    Size2 pixelBlock{4, 32};
    Size2 filterTile{4, 4};
    int maxTiledMedianRadius = 4;
    int bilateralRows = 8;
    int separableRows = 16;
    int reductionBlocks = 528;
};

inline constexpr DeviceTraits gpuTraits;

/// A shader cannot store several pixels at once, so a warp should cover whole rows.
inline constexpr DeviceTraits glTraits = [] {
    DeviceTraits traits;
    traits.maxFusedImages = 8; // The image units of any GL.
    traits.pixelTile = {1, 4};
    traits.pixelBlock = {32, 4};
    traits.filterTile = {2, 2};
    traits.maxTiledMedianRadius = 2;
    traits.bilateralRows = 2;
    traits.separableRows = 15; // For 32 KiB of shared memory.
    return traits;
}();

/// The cpu has few registers and vectorizes across threads, and its compiler takes long over a large tile.
inline constexpr DeviceTraits cpuTraits = [] {
    DeviceTraits traits;
    traits.isHost = true;
    traits.pixelTile = {1, 1};
    traits.pixelBlock = {64, 4};
    traits.filterTile = {1, 2};
    traits.maxTiledMedianRadius = 2;
    traits.bilateralRows = 1;
    traits.reductionBlocks = 64;
    return traits;
}();

} // namespace osgCuda::detail
