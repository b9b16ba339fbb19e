// What only a GPU offers: the toolkit's own libraries.
#include "expect.cuh"

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1206
#include <cub/warp/warp_reduce.cuh>
#include <cuda/std/type_traits>

static_assert(cuda::std::is_class<cub::WarpReduce<int>>::value);
#endif

__global__ void compare(unsigned* tally, const float* values)
{
    EXPECT(values[0] == 2.5F && values[1] == 2 && values[2] == 10 && values[3] == 7);
    EXPECT(values[4] == 4 && values[5] == 3 && values[6] == 7);
    finish(tally);
}
