// From PTX to C++ for the cpu backend. It has what only a GPU's compiler takes, and a GPU's answers where C++ leaves
// them open.
#pragma once

#include "ptx/Module.h"

namespace osgCuda::detail::ptx {

struct CppUnit
{
    std::string code;                            ///< For kernels/cpu/Ptx.h.
    std::vector<std::string> kernels, variables; ///< The C++ names of those asked for.
};

/// With `checked`, a division by zero stops the launch. Throws Error, at the user's line, for what it cannot do.
CppUnit writeCpp(const Module& module, const std::vector<std::string>& kernels,
                 const std::vector<std::string>& variables, bool checked);

/// All of a module's shared variables lie side by side. Gives the offset of each, and last that of dynamic memory.
std::vector<std::size_t> sharedOffsets(const Module& module);

} // namespace osgCuda::detail::ptx
