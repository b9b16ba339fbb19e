#pragma once

#include "backend/Compiler.h"

namespace osgCuda::detail {

/// Compiles through the user's cache, $XDG_CACHE_HOME/osgcuda. Any number of threads and processes may do so at
/// once. A cache that is damaged, unwritable or open to other users costs a compile and nothing else.
Binary compileCached(const Compiler& compiler, const KernelSource& source);

/// Compiles several sources side by side. Throws the Error of the first that fails. `binaries` has those that are known
/// already, and no code for the rest.
std::vector<Binary> compileAll(const Compiler& compiler, const std::vector<KernelSource>& sources,
                               std::vector<Binary> binaries = {});

/// For people: the cache's folder, or why there is none.
std::string describeCache();

} // namespace osgCuda::detail
