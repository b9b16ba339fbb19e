#pragma once

#include "model/HostBuffer.h"

namespace osgCuda::detail {

/// A NumPy array in C order and this machine's byte order.
struct Npy
{
    Scalar scalar = Scalar::None;
    std::vector<std::size_t> shape;
    std::string bytes;
};

/// Takes either order and either byte order. Throws Error at `origin`.
Npy parseNpy(std::string content, const Origin& origin);

/// What comes before the bytes.
std::string npyHeader(Scalar scalar, const std::vector<std::size_t>& shape);

} // namespace osgCuda::detail
