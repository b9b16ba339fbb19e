// The rivals of the list filters, on 32-bit numbers.
#include <cub/cub.cuh>

extern "C" int runCub(const char* filter, void* room, size_t* bytes, const unsigned* in, const unsigned* guide,
                      unsigned* out, unsigned* spare, int count, cudaStream_t stream)
{
    if (strcmp(filter, "scan") == 0)
        return cub::DeviceScan::ExclusiveSum(room, *bytes, in, out, count, stream);
    if (strcmp(filter, "compact") == 0)
        return cub::DeviceSelect::Flagged(room, *bytes, in, guide, out, spare, count, stream);
    return cub::DeviceRadixSort::SortPairs(room, *bytes, guide, spare, in, out, count, 0, 32, stream);
}
