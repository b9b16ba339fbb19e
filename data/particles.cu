// A fountain. A particle's place has its age in w.
#include <osgCuda/Kernel.cuh>
#include <osgCuda/Random.cuh>

constexpr float lifetime = 4;
constexpr float gravity = 9.81f;

/// Each step is exact for a falling body. The ground takes half of the speed.
__device__ void fly(float4& place, float3& velocity, float seconds)
{
    place += make_float4(velocity * seconds - make_float3(0, 0, gravity * seconds * seconds / 2), seconds);
    velocity.z -= gravity * seconds;
    if (place.z < 0) {
        place.z = 0;
        velocity = make_float3(velocity.x, velocity.y, -velocity.z) / 2;
    }
}

/// Each of twelve jets leans outwards.
__device__ void launch(float4& place, float3& velocity, osgCuda::Random& random)
{
    const float jet = float(random.bits() % 12) / 6;
    place = make_float4(0);
    velocity = make_float3(1.6f * cospif(jet), 1.6f * sinpif(jet), 10);
    velocity.x += 0.12f * random.normal();
    velocity.y += 0.12f * random.normal();
    velocity.z += 0.3f * random.normal();
}

/// At all ages, so that the fountain is running in the first frame.
__global__ void start(float4* places, float3* velocities)
{
    const int i = osgCuda::pixel().x;
    osgCuda::Random random(1, 0, i);
    launch(places[i], velocities[i], random);
    const float age = lifetime * random.uniform();
    for (int step = 0; step < 16; ++step)
        fly(places[i], velocities[i], age / 16);
}

__global__ void move(float4* places, float3* velocities, uchar4* colours, float dt, unsigned frame)
{
    const int i = osgCuda::pixel().x;
    float4 place = places[i];
    float3 velocity = velocities[i];
    if (place.w >= lifetime) {
        osgCuda::Random random(2, frame, i);
        launch(place, velocity, random);
        dt *= random.uniform(); // Or those of one frame would rise as a sheet.
    }
    fly(place, velocity, dt);
    places[i] = place;
    velocities[i] = velocity;
    const float youth = 1 - fminf(place.w / lifetime, 1);
    colours[i] = make_uchar4(30 + 225 * youth * youth, 70 + 185 * youth, 160 + 95 * youth, 255);
}
