#pragma once

#include "backend/Device.h"

#include <osgCuda/Timings.h>

#include <list>

namespace osgCuda::detail {

/// Times one runner's passes. The times of a frame are read in a later one, once the device has them, so nothing waits.
class PassTimer
{
public:
    explicit PassTimer(Device& device) : _device(device) {}

    /// Without it, or with too many frames under way, start() and stop() do nothing.
    void beginFrame(unsigned frameNumber);
    /// Does nothing if the time is running already.
    void start();
    void stop(const std::string& label);
    /// Whether the frame has so many laps that a loop should take no more.
    bool isFull() const { return _active && _underWay.back().timings.passes.size() >= 2048; }
    /// Ends the frame. Returns the newest one whose times have arrived since the last call.
    std::optional<Timings> collect();

private:
    struct Laps
    {
        Timings timings;
        std::vector<std::unique_ptr<Stopwatch>> watches; ///< One for each of its passes, and maybe spares.
    };

    Device& _device;
    Memory _scratch;
    std::list<Laps> _underWay;
    std::list<Laps> _spare;
    bool _active = false;
    bool _running = false;
};

} // namespace osgCuda::detail
