#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Matches a call's entries with its kernel's parameters. The plan's images have their shapes. Throws Error.
std::vector<Argument> bindArguments(const Program& program, const Plan& plan, const Program::Call& call,
                                    const KernelFacts& kernel, bool onCpu);

/// Writes a value as the argument's type, in at most 64 bytes. Throws Error if an integer type cannot hold it.
void storeValue(const Value& value, const Argument& argument, void* to);

} // namespace osgCuda::detail
