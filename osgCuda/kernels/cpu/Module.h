// A thread's indices, and the entry points that set them and call the user's kernel.
#pragma once

#include <osgCuda/kernels/cpu/Abi.h>

#define OSGCUDA_EXPORT extern "C" __attribute__((visibility("default")))

namespace osgCuda::detail {

/// Three numbers, kept apart: were they stored as one vector, g++ would believe that pointers can reach them.
struct Index
{
    alignas(32) unsigned x;
    alignas(32) unsigned y;
    alignas(32) unsigned z;

    __attribute__((always_inline)) operator uint3() const { return {x, y, z}; }
    __attribute__((always_inline)) operator dim3() const { return {x, y, z}; }

    __attribute__((always_inline)) void set(uint3 v)
    {
        x = v.x;
        y = v.y;
        z = v.z;
    }
};

} // namespace osgCuda::detail

// Static, so that the compiler knows that no pointer reaches them and keeps them in registers.
static thread_local osgCuda::detail::Index threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

extern "C" {
/// The linker makes every `extern __shared__` array this one, and drops it if there is none.
alignas(256) thread_local unsigned char osgcuda_shared_arena[osgCuda::detail::cpuSharedBytes];
int snprintf(char*, size_t, const char*, ...) noexcept;
}

namespace osgCuda {
struct Input;
struct Output;
} // namespace osgCuda

namespace osgCuda::detail {

struct Failure
{
    char message[cpuMessageBytes];
};

/// Ends the launch with a printf-style message, to which it adds the thread's place.
template <class... Values> [[noreturn]] __attribute__((cold, noinline)) void stop(const char* format, Values... values)
{
    char cause[cpuMessageBytes - 64];
    snprintf(cause, sizeof cause, format, values...);
#ifdef OSGCUDA_CPU_CHECKS
    osgcuda_stop(cause, __builtin_return_address(0));
#endif
    Failure failure;
    snprintf(failure.message, sizeof failure.message, "the thread for pixel (%u, %u): %s",
             blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, cause);
    throw failure;
}

static thread_local CpuWait hostWait;
static thread_local void* hostScheduler;

inline uint3 unflatten(unsigned long long index, const unsigned (&extent)[3])
{
    return {unsigned(index % extent[0]), unsigned(index / extent[0] % extent[1]),
            unsigned(index / extent[0] / extent[1])};
}

template <class T, T...> struct Sequence
{
};
#if __has_builtin(__make_integer_seq)
template <int Count> using SequenceOf = __make_integer_seq<Sequence, int, Count>;
#else
template <int Count> using SequenceOf = Sequence<int, __integer_pack(Count)...>;
#endif

template <class... Types, class Use, int... Places> void unpack(void** arguments, Use use, Sequence<int, Places...>)
{
    use(*static_cast<Types*>(arguments[Places])...);
}

/// Calls `use` with the launch's arguments as the kernel's parameter types.
template <class... Types, class Use> void withArguments(void (*)(Types...), void** arguments, Use use)
{
    unpack<Types...>(arguments, use, SequenceOf<sizeof...(Types)>{});
}

#ifdef OSGCUDA_CPU_CHECKS
extern "C" {
/// Set for each row of a block, since a store for each thread would keep their loop from vectorizing.
__thread volatile bool osgcuda_moved_on;
}

extern "C" void osgcuda_locate_thread(unsigned* inGrid)
{
    inGrid[0] = blockIdx.x * blockDim.x + threadIdx.x;
    inGrid[1] = blockIdx.y * blockDim.y + threadIdx.y;
    inGrid[2] = blockIdx.z * blockDim.z + threadIdx.z;
}
#endif

template <class Run> bool guarded(const CpuLaunch& launch, char* message, Run run)
{
    gridDim.set({launch.grid[0], launch.grid[1], launch.grid[2]});
    blockDim.set({launch.block[0], launch.block[1], launch.block[2]});
#ifdef OSGCUDA_CPU_CHECKS
    CpuWatch watch{launch.checker, message, reinterpret_cast<unsigned long>(__builtin_frame_address(0)), 0};
    return osgcuda_run_watched(
        watch, true, [](void* data) { (*static_cast<Run*>(data))(); }, &run);
#else
    try {
        run();
        return true;
    } catch (const Failure& failure) {
        memcpy(message, failure.message, cpuMessageBytes);
        return false;
    }
#endif
}

/// A column and a row that every Input and Output of the launch has. Where they are the thread's own, and the compiler
/// sees so, the checks at the edges fold away and the loop over threads vectorizes.
static thread_local int insideColumn, insideRow;

template <class T> constexpr bool isAccessor = __is_same(T, Input) || __is_same(T, Output);

/// Whether an argument allows the fast loop up to that column and row.
template <class T> bool isCommonCase(const T& argument, unsigned long long columns, unsigned rows)
{
    if constexpr (isAccessor<T>)
        return argument.format == Format{} && columns <= unsigned(argument.width) && rows <= unsigned(argument.height);
    else
        return true;
}

/// The same value, with a format that the compiler can see.
template <class T> T asRgba8(T argument)
{
    if constexpr (isAccessor<T>)
        argument.format = Format{};
    return argument;
}

#ifdef OSGCUDA_CPU_THOROUGH
#include <osgCuda/kernels/cpu/Watched.h>
#else

/// Threads that never wait may run in any order, so they go along the image's rows, across blocks.
template <auto Kernel, bool Fast, class... Arguments>
__attribute__((flatten, noinline)) void runRows(dim3 size, uint3 first, unsigned end, Arguments... arguments)
{
    blockDim.set(size);
    blockIdx.set(first);
    for (unsigned z = 0; z < size.z; ++z)
        for (unsigned y = 0; y < size.y; ++y)
            for (unsigned block = first.x; block < end; ++block) {
                blockIdx.x = block;
#ifdef OSGCUDA_CPU_CHECKS
                osgcuda_moved_on = true;
#endif
                // The kernel's usual sum folds to `column`, which being signed cannot wrap: its accesses are in a row.
                const unsigned start = Fast ? block * size.x : 0;
#pragma GCC ivdep
                for (int column = int(start), last = int(start + size.x); column < last; ++column) {
                    threadIdx.set({unsigned(column) - start, y, z});
                    insideColumn = Fast ? column : 0;
                    insideRow = Fast ? int(blockIdx.y * blockDim.y + threadIdx.y) : 0;
                    Kernel((Fast ? asRgba8(arguments) : arguments)...);
                }
            }
    insideColumn = insideRow = 0;
}

template <auto Kernel> bool runBlocks(const CpuLaunch& launch, unsigned long long first, unsigned count, char* message)
{
    return guarded(launch, message, [&] {
        withArguments(Kernel, launch.arguments, [&](auto... arguments) {
            uint3 block = unflatten(first, launch.grid);
            const unsigned end = block.x + count;
            unsigned fastEnd = 1ULL * end * blockDim.x <= 0x7fffffff ? end : block.x;
            while (fastEnd > block.x &&
                   !(isCommonCase(arguments, 1ULL * fastEnd * blockDim.x, (block.y + 1) * blockDim.y) && ...))
                --fastEnd;
            runRows<Kernel, true>(blockDim, block, fastEnd, arguments...);
            block.x = fastEnd;
            runRows<Kernel, false>(blockDim, block, end, arguments...);
        });
    });
}

template <auto Kernel>
bool runThread(const CpuLaunch& launch, unsigned long long block, unsigned thread, CpuWait wait, void* scheduler,
               char* message)
{
    if (thread == 0) {
        hostWait = wait;
        hostScheduler = scheduler;
        blockIdx.set(unflatten(block, launch.grid));
    }
    threadIdx.set(unflatten(thread, launch.block));
    return guarded(launch, message, [&] { withArguments(Kernel, launch.arguments, Kernel); });
}

#endif

template <auto Kernel> constexpr CpuKernel exportKernel(void (*signature)())
{
    return {runBlocks<Kernel>, runThread<Kernel>, signature};
}

} // namespace osgCuda::detail

[[noreturn]] inline void __trap()
{
    osgCuda::detail::stop("%s", "__trap() was called");
}
