#pragma once

#include "program/KernelSource.h"

namespace osgCuda::detail {

/// Gives each overloaded kernel the types of the one that fits its pass, among those in the source's `ptx`. Returns
/// whether there was one. Throws Error, with the candidates, where none or several fit.
bool chooseOverloads(KernelSource& source, const std::string& ptx);

} // namespace osgCuda::detail
