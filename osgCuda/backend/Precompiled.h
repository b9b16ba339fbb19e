#pragma once

#include "backend/Compiler.h"
#include "ptx/Module.h"

namespace osgCuda::detail {

/// It is text, unlike a cubin or fatbin.
bool isPtx(const std::string& code);
/// For messages about its lines.
std::string nameOfPtx(const KernelSource& source);
/// Throws Error for a cubin or fatbin, or if a symbol is missing.
ptx::Module readPtx(const Binary& binary, const KernelSource& source, const char* backend);

/// Whether PTX or a cubin imports the functions behind printf and assert.
bool importsEffects(const std::string& code);

/// PTX, a cubin or a fatbin as a Binary, with C++ names turned into their symbols where the code shows them.
/// Throws Error for a file that is cut short, which the driver would read beyond its end.
Binary adoptPrecompiled(const KernelSource& source);

[[noreturn]] void refuseSymbol(const KernelSource& source, const KernelSource::Symbol& symbol);

} // namespace osgCuda::detail
