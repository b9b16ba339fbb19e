#include <osgCuda/Kernel.cuh>

// By reverse mapping: each pixel of the panorama asks where in the ring it comes from, so none is left empty.
__global__ void unwrap(osgCuda::Input ring, osgCuda::Output panorama, float2 centre, float inner, float outer,
                       float heading, float span)
{
    const int2 p = osgCuda::pixel();
    const float2 place = (make_float2(p) + 0.5f) / make_float2(panorama.width, panorama.height);
    const float angle = (heading + (0.5f - place.x) * span) * 0.01745329f;
    const float radius = lerp(inner, outer, place.y);
    const float2 offset = radius * make_float2(cosf(angle) * ring.height / ring.width, sinf(angle));
    panorama.write(p, ring.sample(centre + offset));
}
