// The ways in which NPP can do each filter. Its libraries are loaded when first needed.
#pragma once

#include <osgCuda/Npp>

#include <functional>

/// What a route works on: packed rows in linear memory.
struct Linear
{
    /// Routes that cannot replicate the edge leave out this much on each side, which keeps their rows aligned.
    static constexpr int margin = 16;
    static constexpr std::size_t scratchBytes = std::size_t{512} << 20U;

    Npp8u* in;
    Npp8u* out;
    Npp8u* scratch;
    const Npp32f* taps;
    const Npp32s* wholeTaps; ///< In 65536ths.
    NppiSize size;
    int pixelBytes;
    NppStreamContext stream;
};

struct Route
{
    std::string name;
    std::function<NppStatus(const Linear&)> run;
};

namespace routes {

std::vector<Route> gaussian(int side);
std::vector<Route> box(int side);
std::vector<Route> median(int side);
std::vector<Route> dilate();
/// On RGB.
std::vector<Route> bilateral(int radius, float sigma, float rangeSigma);
// On one channel. They write 16-bit magnitudes; 256 counts; and mean and deviation.
std::vector<Route> sobel();
std::vector<Route> histogram();
std::vector<Route> statistics();

} // namespace routes
