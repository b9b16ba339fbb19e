// The radar's display: a phosphor that the sweep paints and that fades, shown north up with rings and bearings.
#include <osgCuda/Kernel.cuh>

using osgCuda::Input;
using osgCuda::Output;

constexpr float pi = 3.14159265f;
constexpr float rim = 0.44f; // The radius of the last range, as a share of the picture's side.

/// x is the glow of all echoes, and y that of detections.
__global__ void paint(Input power, Input detected, Input spokes, Output glow, float noise, float gain, float sea,
                      float afterglow, float dt)
{
    const int2 p = osgCuda::pixel();
    float4 level = glow.read(p) * expf(-fabsf(dt) / afterglow);
    if (const float4 spoke = spokes.read(p); spoke.y != 0) {
        // Near the antenna, the sea would fill the screen.
        const float near = fminf((p.y + 0.5f) / (sea * glow.height), 1);
        const float decibels = 10 * log10f(power.read(p).x / noise * near * near * near) + gain;
        const float fresh = __saturatef((decibels - 5) / 30) * expf(-spoke.z / afterglow);
        level = fmaxf(level, make_float4(fresh, detected.read(p).x * fresh, 0, 0));
    }
    glow.write(p, level);
}

/// The brightest of the cells under a pixel, so that no small target falls between two.
__device__ float4 brightest(Input glow, float radius, float bearing, float pixelSize)
{
    const float x = bearing * glow.width;
    const float y = radius * glow.height;
    const float halfWidth = fminf(pixelSize / (4 * pi * radius), 0.02f) * glow.width;
    const float halfHeight = pixelSize / 2 * glow.height;
    const int stride = 1 + int(halfWidth / 3); // Near the centre there are scores, which the beam has made alike.
    float4 most = make_float4(0);
    for (int row = int(y - halfHeight); row <= y + halfHeight; ++row)
        for (int column = int(floorf(x - halfWidth)); column <= x + halfWidth; column += stride)
            most = fmaxf(most, glow.read({(column + glow.width) % glow.width, row}));
    return most;
}

/// How much of a pixel a line covers, at a distance in pixels.
__device__ float line(float distance, float width = 1)
{
    return __saturatef(0.5f + width / 2 - fabsf(distance));
}

/// From the nearest multiple of `step`.
__device__ float offGrid(float value, float step)
{
    return value - step * rintf(value / step);
}

__global__ void show(Input glow, Output scope, double time, double turns)
{
    const int2 p = osgCuda::pixel();
    const float pixels = rim * scope.width; // In the whole range.
    const float2 place = (make_float2(p) + 0.5f - 0.5f * make_float2(scope.width, scope.height)) / pixels;
    const float radius = length(place);
    const float bearing = atan2f(-place.x, -place.y) / (2 * pi) + 0.5f; // In turns.
    const float around = 2 * pi * radius * pixels;                      // Pixels in a turn.
    const float3 green = make_float3(0.22f, 1.0f, 0.42f);

    float3 colour = make_float3(0.035f, 0.045f, 0.055f);
    if (radius < 1) {
        const float behind = float(time * turns / 60 - bearing - floor(time * turns / 60 - bearing));
        const float4 level = brightest(glow, radius, bearing, 1 / pixels);
        colour =
            make_float3(0.004f, 0.035f, 0.022f) + green * (0.02f * (1 - radius * radius) + 0.2f * expf(-behind * 16));
        colour += green * 0.17f * line(offGrid(radius, 0.25f) * pixels) +
                  green * 0.07f * line(offGrid(bearing, 1 / 12.0f) * around);
        colour += green * 1.25f * level.x + make_float3(0.5f, 0, 0.3f) * level.x * level.x;
        colour = lerp(colour, make_float3(1.0f, 0.82f, 0.22f), smoothstep(0.05f, 0.3f, level.y));
        colour += make_float3(0.5f, 0.9f, 0.6f) * line(offGrid(behind, 1) * around, 1.5f);
    }

    // The bezel, with a tick for every degree, a longer one for five and a longer still for ten.
    const float outside = (radius - 1) * pixels;
    const float tick = outside < 0                 ? 0
                       : outside < 0.01f * pixels  ? 1
                       : outside < 0.02f * pixels  ? 5
                       : outside < 0.033f * pixels ? 10
                                                   : 0;
    const float marks = fmaxf(line(outside, 1.5f), tick > 0 ? line(offGrid(bearing, tick / 360) * around) : 0);
    scope.write(p, make_float4(lerp(colour, make_float3(0.45f, 0.72f, 0.55f), marks), 1));
}
