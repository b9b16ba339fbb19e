// A spinning LiDAR, from the distances that a cube camera sees all around it.
#include <osgCuda/Kernel.cuh>
#include <osgCuda/Random.cuh>

/// What one beam meets.
struct Echo
{
    float range;     ///< 0 for nothing.
    float incidence; ///< The cosine of the angle to the surface's normal.
};

/// One over the distance along the face's axis. Over a plane that is linear in the texels, whatever its slope.
__device__ float nearness(const osgCuda::InputVolume& cube, int x, int y, int face)
{
    const int3 p = make_int3(x, y, face);
    const float distance = cube.read(p).x;
    return distance > 0 ? length(cube.direction(p)) / distance : 0;
}

/// How far from straight the values are between b and c, which lie after a and before d. An edge beside those two bends
/// one side only; an edge between them bends both.
__device__ float bend(float a, float b, float c, float d, bool hasBefore, bool hasAfter)
{
    return fminf(hasBefore ? fabsf(a - 2 * b + c) : INFINITY, hasAfter ? fabsf(b - 2 * c + d) : INFINITY);
}

/// Interpolates between four texels. Where they are not of one smooth surface, that would put a ghost point between
/// two, so the beam is lost, as a mixed return is.
__device__ Echo trace(const osgCuda::InputVolume& cube, float3 way)
{
    // At a face's rim, the outermost cell reaches on to the seam.
    const float3 at = cube.locate(way);
    const int x = max(0, min(int(floorf(at.x)), cube.width - 2));
    const int y = max(0, min(int(floorf(at.y)), cube.width - 2));
    const auto w = [&](int i, int j) { return nearness(cube, x + i, y + j, int(at.z)); };
    const float cell[2][2] = {{w(0, 0), w(1, 0)}, {w(0, 1), w(1, 1)}};
    float across = 0;
    float along = 0;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        across = fmaxf(across, bend(w(-1, i), cell[i][0], cell[i][1], w(2, i), x > 0, x + 2 < cube.width));
        along = fmaxf(along, bend(w(i, -1), cell[0][i], cell[1][i], w(i, 2), y > 0, y + 2 < cube.width));
    }
    const float2 f = make_float2(at.x - x, at.y - y);
    const float below = lerp(cell[0][0], cell[0][1], f.x);
    const float above = lerp(cell[1][0], cell[1][1], f.x);
    const float near = lerp(below, above, f.y);

    // In the face's coordinates the ray is (s, t, 1), and the surface's normal (a, b, c).
    const float half = cube.width / 2.0f;
    const float3 ray = make_float3((at.x + 0.5f) / half - 1, (at.y + 0.5f) / half - 1, 1);
    const float a = lerp(cell[0][1] - cell[0][0], cell[1][1] - cell[1][0], f.y) * half;
    const float b = (above - below) * half;
    const float range = length(ray) / near;
    if (!(near > 0) || range * (across + along) / near > fmaxf(0.005f, 0.0005f * range))
        return {0, 0};
    return {range, near / (length(ray) * length(make_float3(a, b, near - a * ray.x - b * ray.y)))};
}

/// A thread for each step of each beam. `ranges` and `returns` get 0 where there is none.
__global__ void sweep(osgCuda::InputVolume cube, osgCuda::Matrix toWorld, osgCuda::Buffer<const float> elevations,
                      osgCuda::Output ranges, osgCuda::Buffer<float4> returns, float maxRange, float noise,
                      float dropout, unsigned frame)
{
    const int2 p = osgCuda::pixel();
    if (p.x >= ranges.width || p.y >= ranges.height)
        return;
    const float azimuth = 2.0f * p.x / ranges.width;
    const float elevation = elevations[p.y] / 180;
    const float3 way =
        make_float3(cospif(elevation) * cospif(azimuth), cospif(elevation) * sinpif(azimuth), sinpif(elevation));
    const Echo echo = trace(cube, way);

    // Lambert's law, and the square of the range once the receiver no longer saturates. Weak returns are lost more
    // often.
    const float intensity = echo.incidence / (1 + echo.range * echo.range / (60 * 60));
    osgCuda::Random random(1, frame, p);
    const float range = echo.range + noise * random.normal();
    const bool isSeen = echo.range > 0 && echo.range <= maxRange && random.uniform() >= dropout * (2 - intensity);
    const float4 world = toWorld * make_float4(way * range, 1);
    ranges.write(p, make_float4(isSeen ? range : 0));
    returns[p.y * ranges.width + p.x] = isSeen ? make_float4(make_float3(world), intensity) : make_float4(0);
}

/// From blue for weak returns, through green, to yellow. The points stand a little above the surfaces that hide them.
__global__ void show(osgCuda::Buffer<const float4> cloud, osgCuda::Buffer<float3> shown,
                     osgCuda::Buffer<float3> colours)
{
    const int i = osgCuda::pixel().x;
    const float level = sqrtf(sqrtf(cloud[i].w));
    shown[i] = make_float3(cloud[i]) + make_float3(0, -0.15f, 0.15f);
    colours[i] = clamp(make_float3(4 * level - 2.4f, 2 * level - 0.3f, 2.2f - 2.6f * level), 0, 1);
}
