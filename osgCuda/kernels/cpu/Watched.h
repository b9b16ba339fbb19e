// The part of Module.h that runs a kernel whose every access and step the hooks of Hooks.h see.

/// Calls `run` with the kernel's arguments, which it first copies to where the kernel may read them.
template <auto Kernel, class Run>
__attribute__((noinline)) bool watched(const CpuLaunch& launch, char* message, unsigned long stackBytes, bool afresh,
                                       Run run)
{
    gridDim.set({launch.grid[0], launch.grid[1], launch.grid[2]});
    blockDim.set({launch.block[0], launch.block[1], launch.block[2]});
    CpuWatch watch{launch.checker, message, reinterpret_cast<unsigned long>(__builtin_frame_address(0)), stackBytes};
    bool finished = false;
    withArguments(Kernel, launch.arguments, [&](auto... arguments) {
        auto bound = [=] { run(arguments...); };
        finished = osgcuda_run_watched(
            watch, afresh, [](void* data) { (*static_cast<decltype(bound)*>(data))(); }, &bound);
    });
    return finished;
}

template <auto Kernel> bool runBlocks(const CpuLaunch& launch, unsigned long long first, unsigned count, char* message)
{
    const uint3 start = unflatten(first, launch.grid);
    return watched<Kernel>(launch, message, 4 << 20, true, [=](auto... arguments) {
        for (unsigned block = 0; block < count; ++block) {
            blockIdx.set({start.x + block, start.y, start.z});
            for (unsigned z = 0; z < blockDim.z; ++z)
                for (unsigned y = 0; y < blockDim.y; ++y)
                    for (unsigned x = 0; x < blockDim.x; ++x) {
                        threadIdx.set({x, y, z});
                        osgcuda_begin_thread();
                        Kernel(arguments...);
                    }
        }
    });
}

template <auto Kernel>
bool runThread(const CpuLaunch& launch, unsigned long long block, unsigned thread, CpuWait wait, void* scheduler,
               char* message)
{
    hostWait = wait;
    hostScheduler = scheduler;
    blockIdx.set(unflatten(block, launch.grid));
    threadIdx.set(unflatten(thread, launch.block));
    // The rest of a fiber's stack is for the report.
    return watched<Kernel>(launch, message, 540 << 10, thread == 0, [](auto... arguments) { Kernel(arguments...); });
}
