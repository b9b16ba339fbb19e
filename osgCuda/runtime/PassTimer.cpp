#include "runtime/PassTimer.h"

namespace osgCuda::detail {

void PassTimer::beginFrame(unsigned frameNumber)
{
    constexpr std::size_t mostUnderWay = 8;
    if (std::exchange(_active, false)) // The last frame failed halfway.
        _spare.splice(_spare.end(), _underWay, std::prev(_underWay.end()));
    _running = false;
    if (_underWay.size() >= mostUnderWay)
        return;
    if (_spare.empty())
        _spare.emplace_back();
    _underWay.splice(_underWay.end(), _spare, _spare.begin());
    _underWay.back().timings = {frameNumber, {}};
    _active = true;

    // After GL, the first kernel waits for the GPU to switch contexts, which is no part of any pass.
    if (!_scratch)
        _scratch = _device.allocate(sizeof(PixelBits));
    _device.fill(_scratch, {});
}

void PassTimer::start()
{
    if (!_active || std::exchange(_running, true))
        return;
    Laps& laps = _underWay.back();
    if (laps.watches.size() == laps.timings.passes.size())
        laps.watches.push_back(_device.makeStopwatch());
    laps.watches[laps.timings.passes.size()]->start();
}

void PassTimer::stop(const std::string& label)
{
    if (!std::exchange(_running, false))
        return;
    Laps& laps = _underWay.back();
    laps.watches[laps.timings.passes.size()]->stop();
    laps.timings.passes.push_back({label, 0});
}

std::optional<Timings> PassTimer::collect()
{
    _active = false;
    std::optional<Timings> newest;
    for (; !_underWay.empty(); _spare.splice(_spare.end(), _underWay, _underWay.begin())) {
        const Laps& laps = _underWay.front();
        const std::vector<Timings::Pass>& passes = laps.timings.passes;
        if (!passes.empty() && !laps.watches[passes.size() - 1]->microseconds())
            break;
        newest = Timings{laps.timings.frameNumber, {}};
        std::map<std::string_view, std::size_t> rows; // A filter may take several kernels, and a pass may repeat.
        for (std::size_t i = 0; i < passes.size(); ++i) {
            const auto [row, added] = rows.try_emplace(passes[i].name, rows.size());
            if (added)
                newest->passes.push_back(passes[i]);
            newest->passes[row->second].microseconds += laps.watches[i]->microseconds().value_or(0);
        }
    }
    return newest;
}

} // namespace osgCuda::detail
