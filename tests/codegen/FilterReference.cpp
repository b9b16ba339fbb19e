#include "codegen/FilterReference.h"

#include <algorithm>
#include <cmath>
#include <functional>

double Picture::at(int x, int y, int channel) const
{
    const std::size_t pixel =
        static_cast<std::size_t>(std::clamp(y, 0, height - 1)) * width + std::clamp(x, 0, width - 1);
    return values[pixel * channels + channel];
}

namespace reference {
namespace {

Picture paint(const Picture& like, int width, int height, const std::function<double(int, int, int)>& value)
{
    Picture out{width, height, like.channels, like.colours, {}};
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            for (int c = 0; c < like.channels; ++c)
                out.values.push_back(value(x, y, c));
    return out;
}

/// `weight` gets the pixel and the offset from it.
template <class Weight> Picture average(const Picture& in, int radius, Weight weight)
{
    return paint(in, in.width, in.height, [&](int x, int y, int c) {
        double sum = 0;
        double total = 0;
        for (int j = -radius; j <= radius; ++j)
            for (int i = -radius; i <= radius; ++i) {
                const double w = weight(x, y, i, j);
                sum += w * in.at(x + i, y + j, c);
                total += w;
            }
        return sum / total;
    });
}

double bell(double squaredDistance, double sigma)
{
    return std::exp(-squaredDistance / (2 * sigma * sigma));
}

/// The share that pixel `source` of `from` has in pixel `index` of `to`.
double share(int source, int from, int index, int to)
{
    const double ratio = static_cast<double>(from) / to;
    if (to > from)
        return std::max(0.0, 1 - std::abs(std::clamp((index + 0.5) * ratio - 0.5, 0.0, from - 1.0) - source));
    return std::max(0.0, std::min((index + 1) * ratio, source + 1.0) - std::max(index * ratio, source + 0.0)) / ratio;
}

} // namespace

Picture gaussian(const Picture& in, double sigma, int radius)
{
    std::vector<double> bells;
    for (int d = 0; d <= radius; ++d)
        bells.push_back(bell(d * d, sigma));
    return average(in, radius, [&](int, int, int i, int j) { return bells[std::abs(i)] * bells[std::abs(j)]; });
}

Picture box(const Picture& in, int radius)
{
    return average(in, radius, [](int, int, int, int) { return 1.0; });
}

Picture rank(const Picture& in, int radius, double share)
{
    std::vector<double> window;
    return paint(in, in.width, in.height, [&](int x, int y, int c) {
        window.clear();
        for (int j = -radius; j <= radius; ++j)
            for (int i = -radius; i <= radius; ++i)
                window.push_back(in.at(x + i, y + j, c));
        const auto wanted = window.begin() + static_cast<long>(share * static_cast<double>(window.size() - 1));
        std::nth_element(window.begin(), wanted, window.end());
        return *wanted;
    });
}

Picture bilateral(const Picture& in, int radius, double sigma, double rangeSigma)
{
    return average(in, radius, [&](int x, int y, int i, int j) {
        double squared = 0;
        for (int c = 0; c < (in.colours > 0 ? in.colours : 1); ++c)
            squared += std::pow(in.at(x + i, y + j, c) - in.at(x, y, c), 2);
        return bell(i * i + j * j, sigma) * bell(squared, rangeSigma);
    });
}

Picture sobel(const Picture& in)
{
    return paint(in, in.width, in.height, [&](int x, int y, int c) {
        double across = 0;
        double up = 0;
        for (int i = -1; i <= 1; ++i) {
            across += (2 - std::abs(i)) * (in.at(x + 1, y + i, c) - in.at(x - 1, y + i, c));
            up += (2 - std::abs(i)) * (in.at(x + i, y + 1, c) - in.at(x + i, y - 1, c));
        }
        return c < in.colours ? std::hypot(across, up) : in.at(x, y, c);
    });
}

Picture resize(const Picture& in, int width, int height)
{
    const Picture rows = paint(in, width, in.height, [&](int x, int y, int c) {
        double sum = 0;
        for (int i = 0; i < in.width; ++i)
            sum += share(i, in.width, x, width) * in.at(i, y, c);
        return sum;
    });
    return paint(in, width, height, [&](int x, int y, int c) {
        double sum = 0;
        for (int j = 0; j < in.height; ++j)
            sum += share(j, in.height, y, height) * rows.at(x, j, c);
        return sum;
    });
}

} // namespace reference
