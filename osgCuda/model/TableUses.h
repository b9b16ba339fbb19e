#pragma once

#include <set>
#include <string>
#include <tuple>

namespace osgCuda::detail {

/// How a kernel reads its lookup tables. On CUDA, tex1D and tex1Dfetch each need their own kind of texture object.
struct TableUses
{
    /// A handle's parameter and offset, or the symbol of its constant.
    using Place = std::tuple<std::size_t, std::size_t, std::string>;

    bool samples = false;    ///< Its file has a tex1D.
    std::set<Place> fetched; ///< The handles that are known to go to tex1Dfetch.
};

} // namespace osgCuda::detail
