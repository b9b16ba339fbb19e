// A sea as the sum of its waves, by Tessendorf's method.
#include <osgCuda/Kernel.cuh>
#include <osgCuda/Random.cuh>

constexpr float gravity = 9.81f;
constexpr float pi = 3.14159265f;

/// In the order of the fft, where the upper half of each axis is negative.
__device__ float2 waveVector(int2 p, int side, float metres)
{
    return make_float2(p.x < side / 2 ? p.x : p.x - side, p.y < side / 2 ? p.y : p.y - side) * (2 * pi / metres);
}

/// Phillips' spectrum for a wind along x, with random amplitudes and phases.
__global__ void seed(osgCuda::Output amplitudes, float metres, float wind)
{
    const int2 p = osgCuda::pixel();
    const float2 k = waveVector(p, amplitudes.width, metres);
    const float k2 = fmaxf(dot(k, k), 1e-12f);
    const float longest = wind * wind / gravity;
    const float power = 0.0016f * expf(-1 / (k2 * longest * longest) - k2 * 0.02f) / (k2 * k2) * (k.x * k.x / k2);
    osgCuda::Random random(1, 0, p);
    const float real = random.normal();
    amplitudes.write(p, make_float4(real, random.normal(), 0, 0) * sqrtf(power) * (2 * pi / metres));
}

/// Each wave turns at the rate of deep water. The inverse fft will divide by the count.
__global__ void advance(osgCuda::Input amplitudes, osgCuda::Output spectrum, float metres, float time)
{
    const int2 p = osgCuda::pixel();
    const float turns = -sqrtf(gravity * length(waveVector(p, spectrum.width, metres))) * time / pi;
    const float4 a = amplitudes.read(p) * float(spectrum.width * spectrum.height);
    spectrum.write(
        p, make_float4(a.x * cospif(turns) - a.y * sinpif(turns), a.x * sinpif(turns) + a.y * cospif(turns), 0, 0));
}

/// Deep blue where the eye looks into the water, and the sky where it glances off.
__global__ void surface(osgCuda::Input heights, osgCuda::Buffer<float3> vertices, osgCuda::Buffer<float3> colours,
                        float metres, osgCuda::Matrix inverseView)
{
    const int2 p = osgCuda::pixel();
    const int side = heights.width;
    if (p.x >= side || p.y >= side)
        return;
    const auto height = [&](int x, int y) {
        return heights.read(make_int2((p.x + x + side) % side, (p.y + y + side) % side)).x;
    };
    const float step = metres / side;
    const float3 vertex = make_float3(p.x * step - metres / 2, p.y * step - metres / 2, height(0, 0));
    const float3 normal = normalize(make_float3(height(-1, 0) - height(1, 0), height(0, -1) - height(0, 1), 2 * step));
    const float3 toEye = normalize(make_float3(inverseView * make_float4(0, 0, 0, 1)) - vertex);
    const float fresnel = powf(1 - fmaxf(dot(normal, toEye), 0), 4);
    const float glint = powf(fmaxf(dot(normal, normalize(toEye + make_float3(0.3f, 0.85f, 0.43f))), 0), 300);
    vertices[p.y * side + p.x] = vertex;
    colours[p.y * side + p.x] =
        lerp(make_float3(0.02f, 0.17f, 0.28f), make_float3(0.66f, 0.8f, 0.92f), fresnel) + 0.7f * glint;
}
