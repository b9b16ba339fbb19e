#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// The kernel files of one revision of a pipeline's passes. They are read once, however often the rest changes.
struct KernelFiles
{
    unsigned long revision = 0; ///< Unique in the process.
    std::map<std::string, KernelSource> byName;
};

/// A kernel or pixel pass's code and options, with no kernels named yet. Throws Error.
KernelSource loadSource(const Pass::Spec& pass, KernelFiles& files);
/// Gives a kernel's call its source, and adds that to the program if it is new. Throws Error.
void addSource(Program& program, Call& call, KernelFiles& files);

/// Returns its index. Throws Error.
std::size_t addSymbol(std::vector<KernelSource::Symbol>& symbols, const KernelSource::Symbol& symbol);

} // namespace osgCuda::detail
