// scan and compact. Each block sums its tile, one block scans those sums, and each block then finishes its tile. No
// block waits for another, which GL and the cpu could not promise; and floats are added in a fixed order.
#pragma once

#include <osgCuda/Kernel.cuh>

namespace osgCuda::detail {

// codegen/ListKernels.cpp has the same two.
constexpr int listThreads = 256;
constexpr int itemsPerThread = 8;

OSGCUDA_DEVICE unsigned firstItem()
{
    return (blockIdx.x * listThreads + threadIdx.x) * itemsPerThread;
}

/// The sum over the threads before this one. It uses shared memory, so call __syncthreads() before the next.
template <class T> OSGCUDA_DEVICE T scanBlock(T own, T& total)
{
    constexpr int group = 16;
    __shared__ T all[listThreads + listThreads / group]; // A gap after each group spreads them over the banks.
    const int rank = int(threadIdx.x);
    all[rank + rank / group] = own;
    __syncthreads();
    if (rank < listThreads / group) {
        T sum{};
        for (int i = rank * (group + 1); i < rank * (group + 1) + group; ++i) {
            const T next = all[i];
            all[i] = sum;
            sum += next;
        }
        all[rank * (group + 1) + group] = sum;
    }
    __syncthreads();
    T before{};
    total = {};
    for (int i = 0; i < listThreads / group; ++i) {
        before = i == rank / group ? total : before;
        total += all[i * (group + 1) + group];
    }
    before += all[rank + rank / group];
    return before;
}

/// Gives `use` the index of each of this thread's items, the sum before it, and its own value. Returns the tile's sum.
template <class T, class Item, class Use>
OSGCUDA_DEVICE T scanTile(unsigned first, unsigned count, T carry, Item item, Use use)
{
    T items[itemsPerThread];
    T own{};
#pragma unroll
    for (unsigned i = 0; i < itemsPerThread; ++i)
        own += items[i] = first + i < count ? T(item(first + i)) : T{};
    T total;
    carry += scanBlock(own, total);
#pragma unroll
    for (unsigned i = 0; i < itemsPerThread; carry += items[i++])
        if (first + i < count)
            use(first + i, carry, items[i]);
    return total;
}

template <class T, class Item> OSGCUDA_DEVICE void sumTiles(T* sums, unsigned count, Item item)
{
    const T total = scanTile(firstItem(), count, T{}, item, [](unsigned, T, T) {});
    if (threadIdx.x == 0)
        sums[blockIdx.x] = total;
}

/// For one block: makes each the sum of those before it, and returns the sum of all.
template <class T> OSGCUDA_DEVICE T scanSums(T* sums, unsigned count)
{
    T carry{};
    for (unsigned start = 0; start < count; start += listThreads * itemsPerThread) {
        carry += scanTile(
            start + firstItem(), count, carry, [=](unsigned i) { return sums[i]; },
            [=](unsigned i, T before, T) { sums[i] = before; });
        __syncthreads();
    }
    return carry;
}

template <class In> struct ItemOf
{
    const In* values;
    OSGCUDA_DEVICE In operator()(unsigned i) const { return values[i]; }
};

template <class T, class In, class Out>
OSGCUDA_DEVICE void finishScan(const T* sums, unsigned count, ItemOf<In> item, Out* out, bool inclusive)
{
    scanTile(firstItem(), count, sums[blockIdx.x], item,
             [=](unsigned i, T before, T own) { out[i] = Out(inclusive ? before + own : before); });
}

/// Of four numbers the last decides, and of fewer any.
template <class Number, int Lanes> struct IsKept
{
    const void* flags;

    OSGCUDA_DEVICE unsigned operator()(unsigned i) const
    {
        bool kept = false;
        for (int lane = Lanes == 4 ? 3 : 0; lane < Lanes; ++lane)
            kept = kept || static_cast<const Number*>(flags)[size_t(i) * Lanes + lane] != 0;
        return kept ? 1 : 0;
    }
};

/// Elements of `Count` units each.
template <class Unit, size_t Count> struct Mover
{
    const void* from;
    void* to;

    OSGCUDA_DEVICE void operator()(unsigned source, unsigned target) const
    {
        for (size_t i = 0; i < Count; ++i)
            static_cast<Unit*>(to)[target * Count + i] = static_cast<const Unit*>(from)[source * Count + i];
    }
};

/// What does not fit into `room` is left out.
template <class Kept, class Move>
OSGCUDA_DEVICE void finishCompact(const unsigned* sums, unsigned count, Kept kept, Move move, unsigned room)
{
    scanTile(firstItem(), count, sums[blockIdx.x], kept, [=](unsigned i, unsigned before, unsigned own) {
        if (own != 0 && before < room)
            move(i, before);
    });
}

} // namespace osgCuda::detail
