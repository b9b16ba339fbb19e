// The filters as their definitions read, in double precision and with no care for speed.
#pragma once

#include <vector>

/// Stored channels as plain numbers.
struct Picture
{
    int width = 0;
    int height = 0;
    int channels = 0;
    int colours = 0; ///< The first channels, which are no alpha.
    std::vector<double> values;

    /// Replicates the edge.
    double at(int x, int y, int channel) const;
};

namespace reference {

Picture gaussian(const Picture& in, double sigma, int radius);
Picture box(const Picture& in, int radius);
/// The value at `share` of the way through the sorted window: 0 erodes, 0.5 is the median and 1 dilates.
Picture rank(const Picture& in, int radius, double share);
Picture bilateral(const Picture& in, int radius, double sigma, double rangeSigma);
Picture sobel(const Picture& in);
Picture resize(const Picture& in, int width, int height);

} // namespace reference
