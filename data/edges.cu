// Ordinary CUDA, which knows nothing of osgCuda.
__global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height, float gain)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    const auto at = [&](int i, int j) {
        return in[min(max(y + j, 0), height - 1) * width + min(max(x + i, 0), width - 1)];
    };
    const int dx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int dy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    out[y * width + x] = fminf(gain * sqrtf(dx * dx + dy * dy), 255);
}
