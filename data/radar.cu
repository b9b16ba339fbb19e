// The radar's signal chain, in the order of radar.osgcuda: from rendered ranges to detections.
#include "noise.cuh"

#include <osgCuda/Kernel.cuh>

using osgCuda::Input;
using osgCuda::Output;

constexpr float pi = 3.14159265f;
constexpr float degree = pi / 180;

// Echoes are added as whole numbers of 2^-48. Floats would give other sums in another order, and threads keep none.
constexpr float wholeUnits = 0x1p48f;

/// The gain, there and back, of a Gaussian beam with a one-way `width` at -3 dB.
__device__ float twoWay(float offset, float width)
{
    return exp2f(-8 * (offset / width) * (offset / width));
}

/// The share of the stretch from `ends.x` to `ends.y` that lies in a cell.
__device__ float overlap(float2 ends, int cell)
{
    return (fminf(ends.y, cell + 1) - fmaxf(ends.x, cell)) / (ends.y - ends.x);
}

/// The ranges that a pixel stands for. At a grazing angle, one row of the sea spans many cells, which would otherwise
/// show as rings. Along a plane 1/range changes evenly from row to row; where it does not, the surface ends.
__device__ float2 depthOf(Input view, int2 p)
{
    const float own = 1 / view.read(p).x;
    const float below = 1 / view.read(p - make_int2(0, 1)).x;
    const float above = 1 / view.read(p + make_int2(0, 1)).x;
    if (!(fabsf(below + above - 2 * own) < 0.25f * fabsf(below - above)))
        return make_float2(1 / own);
    return make_float2(2 / (own + fmaxf(below, above)), 2 / (own + fminf(below, above)));
}

__global__ void bin(Input view, int quarter, unsigned long long* sums, int bearings, int ranges, float range,
                    float elevation, float beamHeight)
{
    const int2 p = osgCuda::pixel();
    const float4 hit = view.read(p);
    if (!(hit.x > 0 && hit.x < range && hit.y > 0))
        return;

    // The pixel on the plane one unit in front of the camera, and the solid angle that it takes.
    const float2 size = make_float2(2.0f / view.width, 2 * tanf(elevation * degree) / view.height);
    const float u = (p.x + 0.5f - 0.5f * view.width) * size.x;
    const float v = (p.y + 0.5f - 0.5f * view.height) * size.y;
    const float slant = 1 + u * u + v * v;
    const float solidAngle = size.x * size.y / (slant * sqrtf(slant));

    // The radar equation has the range to the fourth, but the area in a pixel grows with its square.
    const float gain = twoWay(atanf(v * rsqrtf(1 + u * u)), beamHeight * degree);
    const float reach = fmaxf(hit.x / range, 1e-3f);
    const float echo = hit.y * gain * solidAngle / (reach * reach) * wholeUnits;

    const float2 across =
        (make_float2(atanf(u - size.x / 2), atanf(u + size.x / 2)) / (2 * pi) + quarter / 4.0f) * bearings;
    float2 along = depthOf(view, p) * (ranges / range);
    along += make_float2(-0.5f, 0.5f) * fmaxf(1 - (along.y - along.x), 0); // At least a cell long.
    for (int y = max(int(along.x), 0); y < fminf(along.y, ranges); ++y)
        for (int x = int(floorf(across.x)); x < across.y; ++x)
            atomicAdd(&sums[y * bearings + (x + bearings) % bearings],
                      (unsigned long long)(echo * overlap(across, x) * overlap(along, y)));
}

/// It keeps the sum of the power.
__global__ void applyPulse(const unsigned long long* sums, Output echo, float range, float pulse)
{
    const int2 p = osgCuda::pixel();
    const float length = fmaxf(pulse * echo.height, 0.01f);
    float sum = 0;
    float total = 0;
    for (int offset = -int(1.5f * length); offset <= 1.5f * length; ++offset) {
        const float weight = exp2f(-4 * offset * offset / (length * length));
        const int y = p.y + offset;
        sum += y >= 0 && y < echo.height ? weight * sums[y * echo.width + p.x] : 0;
        total += weight;
    }
    echo.write(p, make_float4(sum / total / wholeUnits / (range * range)));
}

/// It keeps the peak of a point, and wraps at north.
__global__ void applyBeam(Input echo, Output signal, float beamWidth)
{
    const int2 p = osgCuda::pixel();
    const float width = beamWidth / 360 * echo.width;
    const auto at = [&](int x) {
        return echo.read({x < 0 ? x + echo.width : x >= echo.width ? x - echo.width : x, p.y}).x;
    };
    float sum = at(p.x);
    for (int offset = 1; offset <= 1.5f * width; ++offset)
        sum += twoWay(offset, width) * (at(p.x - offset) + at(p.x + offset));
    signal.write(p, make_float4(sum));
}

/// For each bearing: x is the number of the sweep that passed it last, y whether that is news, z how long ago it was.
__global__ void turn(Output spokes, double time, double turns)
{
    const int2 p = osgCuda::pixel();
    const double passes = time * turns / 60 - (p.x + 0.5) / spokes.width;
    const float sweep = floor(passes);
    spokes.write(p, make_float4(sweep, sweep != spokes.read(p).x, (passes - sweep) * 60 / turns, 0));
}

/// What one sweep measures in a cell. Echo and noise both fluctuate: their power is exponentially distributed.
__device__ float measured(Input signal, int2 cell, int sweep, float noise, unsigned seed)
{
    return (signal.read(cell).x + noise) * -logf(uniform(mix(mix(mix(mix(seed) + sweep) + cell.x) + cell.y)));
}

__global__ void measure(Input signal, Input spokes, Output power, float noise, unsigned seed)
{
    const int2 p = osgCuda::pixel();
    if (const float4 spoke = spokes.read(p); spoke.y != 0)
        power.write(p, make_float4(measured(signal, p, int(spoke.x), noise, seed)));
}

/// The cells on each side of a target that its own pulse reaches.
__device__ int guardCells(float pulse, int ranges)
{
    return 2 + int(1.5f * pulse * ranges);
}

/// Cell-averaging CFAR along the range: the threshold follows the mean of 16 cells on each side, or of those that
/// there are, so that noise of any level gives the same rate of false alarms.
__global__ void detect(Input power, Input spokes, Output detected, float falseAlarms, float pulse)
{
    const int2 p = osgCuda::pixel();
    if (spokes.read(p).y == 0)
        return;
    const int guard = guardCells(pulse, power.height);
    float sum = 0;
    int count = 0;
    for (int i = 1; i <= 16; ++i)
        for (int side = -1; side <= 1; side += 2)
            if (const int y = p.y + side * (guard + i); y >= 0 && y < power.height) {
                sum += power.read({p.x, y}).x;
                ++count;
            }
    // The usual factor, N (Pfa^(-1/N) - 1), times the mean.
    detected.write(p, make_float4(power.read(p).x > (powf(falseAlarms, -1.0f / count) - 1) * sum));
}

/// One plot for each target: the detection that is strongest within the beam and the pulse. Their order is any.
/// `found` counts on beyond `capacity`, so that the application can tell.
__global__ void report(Input detected, Input signal, Input spokes, unsigned* found, float4* plots, int capacity,
                       float range, float beamWidth, float pulse, float noise, unsigned seed)
{
    const int2 p = osgCuda::pixel();
    const float4 spoke = spokes.read(p);
    if (spoke.y == 0 || detected.read(p).x == 0)
        return;
    // The antenna may not have reached the neighbours yet; but what it will measure there is known.
    const float own = measured(signal, p, int(spoke.x), noise, seed);
    const int beam = int(beamWidth / 360 * signal.width) + 1;
    const int guard = guardCells(pulse, signal.height);
    for (int y = max(p.y - guard, 0); y <= min(p.y + guard, signal.height - 1); ++y)
        for (int x = p.x - beam; x <= p.x + beam; ++x) {
            const int turned = x < 0 ? -1 : x >= signal.width ? 1 : 0;
            if ((x != p.x || y != p.y) &&
                measured(signal, {x - turned * signal.width, y}, int(spoke.x) + turned, noise, seed) > own)
                return;
        }
    if (const unsigned index = atomicAdd(found, 1); index < capacity)
        plots[index] = make_float4(spoke.z, (p.y + 0.5f) * range / signal.height, (p.x + 0.5f) * 360 / signal.width,
                                   10 * log10f(own / noise));
}
