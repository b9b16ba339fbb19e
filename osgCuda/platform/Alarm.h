#pragma once

#include <cstdint>
#include <functional>

namespace osgCuda::detail {

/// While one lives, its thread is interrupted after each 10 ms of its own running. That takes SIGURG, which is ignored
/// by default; if the program handles or blocks that signal, nothing rings. A thread has one at a time.
class Alarm
{
public:
    /// Runs in a signal handler, with the address of the interrupted instruction. It may jump out.
    using Ring = std::function<void(std::uintptr_t code)>;

    explicit Alarm(Ring ring);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

private:
    Ring _ring;
};

} // namespace osgCuda::detail
