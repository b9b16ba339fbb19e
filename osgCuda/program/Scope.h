#pragma once

#include "program/Resource.h"

namespace osgCuda::detail {

/// What the names of a pipeline, which may be nested in others, mean in the program.
struct Scope
{
    std::string prefix;                   ///< "lens." for the pipeline of that name; empty for the outermost.
    std::map<std::string, Operand> bound; ///< Names that mean something of the pipeline around it.
    std::optional<std::size_t> loop = {}; ///< The innermost block that repeats.
};

} // namespace osgCuda::detail
