// What the cpu device and the libraries that it compiles must agree on.
#pragma once

#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail {

constexpr unsigned cpuMessageBytes = 1024;
/// The most dynamic shared memory that a GPU offers.
constexpr unsigned cpuSharedBytes = 227 * 1024;
/// Of a thread that waits for others. It has room for more than CUDA's 512 KiB of local memory.
constexpr unsigned cpuFiberStackBytes = 640 * 1024;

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
    bool isAccessor = false; ///< Of an Input, which takes four channels of any format.
};

struct CpuRange
{
    unsigned long start;
    unsigned long bytes;
    bool writable;

    bool holds(unsigned long address, unsigned long size) const
    {
        return size <= bytes && address - start <= bytes - size;
    }
};

/// What a checked kernel's hooks cannot decide by themselves.
struct CpuEvent
{
    enum Kind { Access, Misaligned, Overrun, Stop, Tick, Interrupt };

    Kind kind;
    const void* code; ///< Where it comes from.
    unsigned long address = 0;
    unsigned long bytes = 0;
    bool writes = false;
    const char* cause = nullptr; ///< Of Stop; or of an Access that must not go on if it strays.
    unsigned long stackTop = 0;
    unsigned thread[3] = {}; ///< In the grid.
};

struct CpuChecker
{
    void* self;
    /// Returns false, with a message, to stop the thread. It may give a range for which it need not be asked again.
    /// `started` is for it to keep a time in, and 0 for a new thread.
    bool (*judge)(void* self, const CpuEvent& event, CpuRange& range, long long& started, char* message);
};

/// One run of checked code, on one stack.
struct CpuWatch
{
    const CpuChecker* checker;
    char* message;
    unsigned long stackTop;
    unsigned long stackBytes;
    void* exit[5];
};

// Between a checked kernel and its hooks.
extern "C" {
/// `afresh` forgets the ranges of an earlier launch. Returns false if the code was stopped.
bool osgcuda_run_watched(CpuWatch& watch, bool afresh, void (*run)(void*), void* data);
/// With null, nothing is checked.
CpuWatch* osgcuda_swap_watch(CpuWatch* watch);
void osgcuda_check_write(const void* address, unsigned long bytes);
void osgcuda_begin_thread();
[[noreturn]] void osgcuda_stop(const char* cause, const void* code);
void osgcuda_locate_thread(unsigned* inGrid);
/// The library calls it from a signal handler, on a thread that was at `code` in the kernel's library.
void osgcuda_interrupt(unsigned long code);
}

struct CpuLaunch
{
    unsigned grid[3];
    unsigned block[3];
    void** arguments;
    const CpuChecker* checker;
};

/// What the threads brought to a barrier or warp operation. Valid until the reader waits again.
struct CpuMeeting
{
    unsigned lanes;                ///< Of a warp: those that took part,
    unsigned long long values[32]; ///< and each one's value.
    unsigned arrived;              ///< Of a block: how many took part,
    unsigned votes;                ///< and how many of their values were not zero.
};

/// Suspends the calling thread until the block, or the lanes of `mask`, have called it too. With no lanes, it waits
/// until no lane of its warp waits so with a lower `value`, and meets those with the same. Null says that another
/// thread has failed, and this one must leave.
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
