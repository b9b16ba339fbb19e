#pragma once

namespace osgCuda::detail {

/// Keeps the process's exit() waiting while a draw or a compile uses CUDA, NVRTC or our own statics, which exit
/// handlers would pull away under it. An application may well exit with its viewer's threads still running.
/// It lives on one thread's stack.
class ExitGuard
{
public:
    ExitGuard();
    ExitGuard(const ExitGuard&) = delete;
    ExitGuard& operator=(const ExitGuard&) = delete;
    ~ExitGuard();
};

/// Ask after making a guard: if so, it came too late and no work may start.
bool isExiting();

} // namespace osgCuda::detail
