// sort: a radix sort of keys with their indices, by four bits at a time from the lowest. Each round is stable.
#pragma once

#include <osgCuda/kernels/filters/Scan.cuh>

namespace osgCuda::detail {

constexpr unsigned digits = 16;

/// Bits whose order is that of the numbers. The two zeros are equal, and NaN comes last in either direction.
template <class Key, class Number> OSGCUDA_DEVICE Key sortKey(Number number, bool descending)
{
    constexpr Key sign = Key(1) << (8 * sizeof(Number) - 1);
    Key key = 0;
    if constexpr (Number(0.5) != 0) {
        if (number != number)
            return ~Key(0);
        key = number == 0 ? 0 : bitCast<Key>(number);
        key = (key & sign) != 0 ? ~key : key | sign;
    } else {
        key = Number(-1) < Number(1) ? Key(number) + sign : Key(number);
    }
    return descending ? ~key : key;
}

/// A count of 16 bits for each digit.
struct DigitCounts
{
    unsigned words[digits / 2];

    OSGCUDA_DEVICE void operator+=(const DigitCounts& other)
    {
#pragma unroll
        for (unsigned i = 0; i < digits / 2; ++i)
            words[i] += other.words[i];
    }

    /// Counts one more, and returns the count before. A computed index would keep the words out of registers.
    OSGCUDA_DEVICE unsigned take(unsigned digit)
    {
        unsigned word = 0;
#pragma unroll
        for (unsigned i = 0; i < digits / 2; ++i) {
            word = i == digit / 2 ? words[i] : word;
            words[i] += i == digit / 2 ? 1U << digit % 2 * 16 : 0;
        }
        return word >> digit % 2 * 16 & 0xffff;
    }
};

/// Leaves the counts of all blocks digit by digit, so that their scan is where each block's keys of a digit go.
template <class Key> OSGCUDA_DEVICE void countDigits(const Key* keys, unsigned count, unsigned shift, unsigned* counts)
{
    __shared__ unsigned own[digits];
    if (threadIdx.x < digits)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = firstItem(); i < min(firstItem() + itemsPerThread, count); ++i)
        atomicAdd(&own[keys[i] >> shift & (digits - 1)], 1U);
    __syncthreads();
    if (threadIdx.x < digits)
        counts[threadIdx.x * gridDim.x + blockIdx.x] = own[threadIdx.x];
}

template <class Key>
OSGCUDA_DEVICE void scatterDigits(const Key* keys, const unsigned* order, unsigned count, unsigned shift,
                                  const unsigned* starts, Key* nextKeys, unsigned* nextOrder)
{
    const unsigned end = min(firstItem() + itemsPerThread, count);
    DigitCounts own{};
    for (unsigned i = firstItem(); i < end; ++i)
        own.take(keys[i] >> shift & (digits - 1));
    DigitCounts total;
    DigitCounts before = scanBlock(own, total);
    for (unsigned i = firstItem(); i < end; ++i) {
        const unsigned digit = keys[i] >> shift & (digits - 1);
        const unsigned place = starts[digit * gridDim.x + blockIdx.x] + before.take(digit);
        nextKeys[place] = keys[i];
        nextOrder[place] = order[i];
    }
}

} // namespace osgCuda::detail
