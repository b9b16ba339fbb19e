#pragma once

#include <osgCuda/Error.h>

#include <string>

namespace osgCuda::detail {

constexpr std::size_t maxTextBytes = std::size_t{16} << 20U;
constexpr std::size_t maxDataBytes = std::size_t{2} << 30U; ///< OSG counts the bytes of its arrays in 32 bits.

/// The whole file. Throws Error at `origin`.
std::string readFile(const std::string& path, const Origin& origin, std::size_t limit = maxDataBytes);

/// A kernel or a header, without the byte-order mark that NVRTC refuses.
std::string readSource(const std::string& path, const Origin& origin);

} // namespace osgCuda::detail
