// What the cpu device and the libraries that it compiles must agree on.
#pragma once

#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail {

constexpr unsigned cpuMessageBytes = 512;
/// The most dynamic shared memory that a GPU offers.
constexpr unsigned cpuSharedBytes = 227 * 1024;

/// In the order of Sampling::Wrap.
enum class CpuWrap : unsigned char { Clamp, Repeat, Mirror, Border };

/// What a texture or surface object points to.
struct CpuObject
{
    ImageView image;
    bool isSurface;
    bool normalizedRead;
    bool linearFilter;
    bool normalizedCoordinates;
    CpuWrap wrap;
};

struct CpuLaunch
{
    unsigned grid[3];
    unsigned block[3];
    void** arguments;
};

/// What the threads brought to a barrier or warp operation. Valid until the reader waits again.
struct CpuMeeting
{
    unsigned lanes;                ///< Of a warp: those that took part,
    unsigned long long values[32]; ///< and each one's value.
    unsigned arrived;              ///< Of a block: how many took part,
    unsigned votes;                ///< and how many of their values were not zero.
};

/// Suspends the calling thread until the block, or the lanes of `mask`, have called it too.
using CpuWait = const CpuMeeting* (*)(void* scheduler, bool wholeBlock, unsigned mask, unsigned long long value);

/// Blocks and threads are numbered with x fastest. On failure, the functions write a message and return false.
struct CpuKernel
{
    /// Runs `count` blocks of one row of the grid in a plain loop. Only for kernels that never wait.
    bool (*runBlocks)(const CpuLaunch& launch, unsigned long long first, unsigned count, char* message);
    bool (*runThread)(const CpuLaunch& launch, unsigned long long block, unsigned thread, CpuWait wait, void* scheduler,
                      char* message);
    void (*signature)(); ///< Keeps the symbol that spells the parameter types.
};

struct CpuVariable
{
    void* address;
    unsigned long bytes;
};

} // namespace osgCuda::detail
