#pragma once

#include <string>

constexpr int randomThreads = 64; ///< In a block.
constexpr int randomWords = 12;   ///< That each thread writes.

/// What random kernels call.
std::string randomPrelude();

/// `kSEED(const unsigned* in, unsigned* out)`, with no race, no undefined behaviour and no endless loop. Its floats are
/// rounded once for each operation and never subnormal, so every backend must give the same bits. With edges, it also
/// shifts and casts out of range.
std::string randomKernel(unsigned seed, bool withEdges);
