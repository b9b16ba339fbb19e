#pragma once

#include "model/HostBuffer.h"

namespace osgCuda::detail {

/// A NumPy array in C order and this machine's byte order.
struct Npy
{
    Scalar scalar = Scalar::None;
    std::vector<std::size_t> shape;
    Bytes bytes;
};

/// Takes either order and either byte order. Throws Error at `origin`.
Npy parseNpy(const std::string& content, const Origin& origin);

std::string formatNpy(const Npy& array);

} // namespace osgCuda::detail
