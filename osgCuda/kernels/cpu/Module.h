// A thread's indices, and the entry points that set them and call the user's kernel.
#pragma once

#include <osgCuda/kernels/cpu/Abi.h>

#define OSGCUDA_EXPORT extern "C" __attribute__((visibility("default")))

// Static, so that the compiler knows that no pointer reaches them and keeps them in registers.
static thread_local uint3 threadIdx;
static thread_local uint3 blockIdx;
static thread_local dim3 blockDim;
static thread_local dim3 gridDim;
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
    Failure failure;
    snprintf(failure.message, sizeof failure.message, "the thread for pixel (%u, %u): %s", blockIdx.x * blockDim.x + threadIdx.x,
             blockIdx.y * blockDim.y + threadIdx.y, cause);
    throw failure;
}

static thread_local CpuWait hostWait;
static thread_local void* hostScheduler;

inline uint3 unflatten(unsigned long long index, const unsigned (&extent)[3])
{
    return {unsigned(index % extent[0]), unsigned(index / extent[0] % extent[1]), unsigned(index / extent[0] / extent[1])};
}

/// Calls `use` with the launch's arguments as the kernel's parameter types.
template <class Use, class... Loaded> void withArguments(void (*)(), void**, Use use, Loaded... loaded) { use(loaded...); }

template <class First, class... Rest, class Use, class... Loaded>
void withArguments(void (*)(First, Rest...), void** arguments, Use use, Loaded... loaded)
{
    withArguments(static_cast<void (*)(Rest...)>(nullptr), arguments + 1, use, loaded..., *static_cast<First*>(*arguments));
}

template <class Run> bool guarded(const CpuLaunch& launch, char* message, Run run)
{
    gridDim = {launch.grid[0], launch.grid[1], launch.grid[2]};
    blockDim = {launch.block[0], launch.block[1], launch.block[2]};
    try {
        run();
        return true;
    } catch (const Failure& failure) {
        memcpy(message, failure.message, cpuMessageBytes);
        return false;
    }
}

template <class T> constexpr bool isAccessor = __is_same(T, Input) || __is_same(T, Output);

template <class T> bool isRgba8OrNoImage(const T& argument)
{
    if constexpr (isAccessor<T>)
        return argument.format == Format{};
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

/// Threads that never wait may run in any order, so they go along the image's rows, across blocks.
template <auto Kernel, class... Arguments>
__attribute__((flatten, noinline)) void runRows(const CpuLaunch& launch, uint3 first, unsigned count, bool rgba8, Arguments... arguments)
{
    const dim3 size{launch.block[0], launch.block[1], launch.block[2]};
    const auto loop = [&](auto... values) {
        blockDim = size;
        for (unsigned z = 0; z < size.z; ++z)
            for (unsigned y = 0; y < size.y; ++y)
                for (unsigned block = first.x; block < first.x + count; ++block)
                    for (unsigned x = 0; x < size.x; ++x) {
                        blockIdx = {block, first.y, first.z};
                        threadIdx = {x, y, z};
                        Kernel(values...);
                    }
    };
    if ((isAccessor<Arguments> || ...) && rgba8)
        loop(asRgba8(arguments)...);
    else
        loop(arguments...);
}

template <auto Kernel> bool runBlocks(const CpuLaunch& launch, unsigned long long first, unsigned count, char* message)
{
    return guarded(launch, message, [&] {
        withArguments(Kernel, launch.arguments, [&](auto... arguments) {
            runRows<Kernel>(launch, unflatten(first, launch.grid), count, (isRgba8OrNoImage(arguments) && ...), arguments...);
        });
    });
}

template <auto Kernel>
bool runThread(const CpuLaunch& launch, unsigned long long block, unsigned thread, CpuWait wait, void* scheduler, char* message)
{
    if (thread == 0) {
        hostWait = wait;
        hostScheduler = scheduler;
        blockIdx = unflatten(block, launch.grid);
    }
    threadIdx = unflatten(thread, launch.block);
    return guarded(launch, message, [&] { withArguments(Kernel, launch.arguments, Kernel); });
}

template <auto Kernel> constexpr CpuKernel exportKernel(void (*signature)())
{
    return {runBlocks<Kernel>, runThread<Kernel>, signature};
}

} // namespace osgCuda::detail

[[noreturn]] inline void __trap() { osgCuda::detail::stop("%s", "__trap() was called"); }
