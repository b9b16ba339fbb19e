// The radar's signal chain, in the order of radar.osgcuda: from rendered ranges to detections.
#include "noise.cuh"

#include <osgCuda/Kernel.cuh>

using osgCuda::Input;
using osgCuda::Output;

constexpr float pi = 3.14159265f;
constexpr float degree = pi / 180;

// Echoes are added as whole numbers of 2^-48. Floats would give other sums in another order, and threads keep none.
constexpr float wholeUnits = 0x1p48f;

/// The gain, there and back, of a Gaussian beam, at an offset in its one-way widths at -3 dB.
__device__ float twoWay(float offset)
{
    return exp2f(-8 * offset * offset);
}

/// How much of the stretch from `ends.x` to `ends.y` lies in a cell.
__device__ float overlap(float2 ends, float cell)
{
    return fminf(ends.y, cell + 1) - fmaxf(ends.x, cell);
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
    const float gain = twoWay(atanf(v * rsqrtf(1 + u * u)) / (beamHeight * degree));
    const float reach = fmaxf(hit.x / range, 1e-3f);
    const float echo = hit.y * gain * solidAngle / (reach * reach) * wholeUnits;

    const float2 across =
        (make_float2(atanf(u - size.x / 2), atanf(u + size.x / 2)) / (2 * pi) + quarter / 4.0f) * bearings;
    float2 along = depthOf(view, p) * (ranges / range);
    along += make_float2(-0.5f, 0.5f) * fmaxf(1 - (along.y - along.x), 0); // At least a cell long.
    const float density = echo / ((across.y - across.x) * (along.y - along.x));
    for (int x = int(floorf(across.x)); x < across.y; ++x) {
        unsigned long long* column = sums + (x < 0 ? x + bearings : x);
        for (int y = max(int(along.x), 0); y < fminf(along.y, ranges); ++y)
            atomicAdd(column + y * bearings, (unsigned long long)(density * overlap(across, x) * overlap(along, y)));
    }
}

// Kernels that read many cells for each one take plain pointers, which are faster there than an Input.

/// It keeps the sum of the power.
__global__ void applyPulse(const unsigned long long* sums, Output echo, float range, float pulse)
{
    const int2 p = osgCuda::pixel();
    if (p.x >= echo.width || p.y >= echo.height)
        return;
    const float length = fmaxf(pulse * echo.height, 0.01f);
    const float falloff = -4 / (length * length);
    const auto at = [&](int y) { return y >= 0 && y < echo.height ? sums[y * echo.width + p.x] : 0; };
    float sum = at(p.y);
    float total = 1;
    for (int offset = int(1.5f * length); offset > 0; --offset) {
        const float weight = exp2f(falloff * (offset * offset));
        sum += weight * (at(p.y - offset) + at(p.y + offset));
        total += 2 * weight;
    }
    echo.write(p, make_float4(sum / wholeUnits / (total * range * range)));
}

/// It keeps the peak of a point, and wraps at north.
__global__ void applyBeam(const float* echo, Output signal, float beamWidth)
{
    const int2 p = osgCuda::pixel();
    if (p.x >= signal.width || p.y >= signal.height)
        return;
    const float width = beamWidth / 360 * signal.width;
    const float perCell = 1 / width;
    const float* row = echo + p.y * signal.width;
    float sum = row[p.x];
    for (int offset = int(1.5f * width); offset > 0; --offset) {
        const int left = p.x - offset + (p.x < offset ? signal.width : 0);
        const int right = p.x + offset - (p.x + offset >= signal.width ? signal.width : 0);
        sum += twoWay(offset * perCell) * (row[left] + row[right]);
    }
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
__device__ float measured(float signal, int2 cell, int sweep, float noise, unsigned seed)
{
    return (signal + noise) * -logf(uniform(mix(mix(mix(mix(seed) + sweep) + cell.y) + cell.x)));
}

__global__ void measure(Input signal, Input spokes, Output power, float noise, unsigned seed)
{
    const int2 p = osgCuda::pixel();
    if (const float4 spoke = spokes.read(p); spoke.y != 0)
        power.write(p, make_float4(measured(signal.read(p).x, p, int(spoke.x), noise, seed)));
}

/// The cells on each side of a target that its own pulse reaches.
__device__ int guardCells(float pulse, int ranges)
{
    return 2 + int(1.5f * pulse * ranges);
}

/// Cell-averaging CFAR along the range: the threshold follows the mean of 16 cells on each side, or of those that
/// there are, so that noise of any level gives the same rate of false alarms.
__global__ void detect(const float* power, Input spokes, Output detected, float falseAlarms, float pulse)
{
    const int2 p = osgCuda::pixel();
    if (p.x >= detected.width || p.y >= detected.height || spokes.read(p).y == 0)
        return;
    const int guard = guardCells(pulse, detected.height);
    const int nearer = min(max(p.y - guard, 0), 16);
    const int farther = min(max(detected.height - 1 - p.y - guard, 0), 16);
    const float* cell = power + p.y * detected.width + p.x;
    float sum = 0;
    for (int i = 1; i <= 16; ++i)
        sum += (i <= nearer ? cell[-(guard + i) * detected.width] : 0) +
               (i <= farther ? cell[(guard + i) * detected.width] : 0);
    // The usual factor, N (Pfa^(-1/N) - 1), times the mean.
    detected.write(p, make_float4(*cell > (exp2f(-log2f(falseAlarms) / (nearer + farther)) - 1) * sum));
}

/// One plot for each target: the detection that is strongest within the beam and the pulse. Their order is any.
/// `found` counts on beyond `capacity`, so that the application can tell.
__global__ void report(Input detected, const float* signal, Input spokes, unsigned* found, float4* plots, int capacity,
                       float range, float beamWidth, float pulse, float noise, unsigned seed)
{
    const int2 p = osgCuda::pixel();
    const int bearings = detected.width;
    const int ranges = detected.height;
    if (p.x >= bearings || p.y >= ranges || detected.read(p).x == 0)
        return;
    const float4 spoke = spokes.read(p);
    if (spoke.y == 0)
        return;
    // The antenna may not have reached the neighbours yet; but what it will measure there is known.
    const auto at = [&](int x, int y, int turned) {
        return measured(signal[y * bearings + x], {x, y}, int(spoke.x) + turned, noise, seed);
    };
    const float own = at(p.x, p.y, 0);
    const int beam = int(beamWidth / 360 * bearings) + 1;
    for (int i = 0; i <= 2 * guardCells(pulse, ranges); ++i) {
        // From its own row outwards, since most detections have a stronger one close by.
        const int y = min(max(p.y + (i % 2 == 0 ? i / 2 : -1 - i / 2), 0), ranges - 1);
        float strongest = 0;
        // Beyond north lies another sweep. Within one, only the last step of the noise differs from cell to cell.
        for (int turned = p.x < beam ? -1 : 0; turned <= (p.x + beam >= bearings ? 1 : 0); ++turned) {
            const int centre = p.x - turned * bearings;
#pragma unroll 8
            for (int x = max(centre - beam, 0); x <= min(centre + beam, bearings - 1); ++x)
                strongest = fmaxf(strongest, at(x, y, turned));
        }
        if (strongest > own)
            return;
    }
    if (const unsigned index = atomicAdd(found, 1); index < capacity)
        plots[index] = make_float4(spoke.z, (p.y + 0.5f) * range / ranges, (p.x + 0.5f) * 360 / bearings,
                                   10 * log10f(own / noise));
}
