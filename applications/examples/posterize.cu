#include <osgCuda/PassContext>

__global__ void posterizeKernel(cudaSurfaceObject_t picture, int width, int height, int levels)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const auto step = [levels](int v) { return v * levels / 256 * 255 / (levels - 1); };
    const uchar4 v = surf2Dread<uchar4>(picture, 4 * x, y);
    surf2Dwrite(make_uchar4(step(v.x), step(v.y), step(v.z), v.w), picture, 4 * x, y);
}

void posterize(osgCuda::PassContext& pass)
{
    const osgCuda::PassContext::Image picture = pass.image("picture");
    const dim3 block(32, 8);
    const dim3 grid((picture.width + 31) / 32, (picture.height + 7) / 8);
    posterizeKernel<<<grid, block, 0, pass.stream()>>>(picture.object, picture.width, picture.height,
                                                       int(pass.value("levels")[0]));
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}
