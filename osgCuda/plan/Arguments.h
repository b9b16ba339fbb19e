#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Room for any argument of a kernel; the largest is a matrix.
struct alignas(16) ArgumentBytes : std::array<unsigned char, 64>
{
};

/// Matches the operands of a specialized program's call with its kernel's parameters. Throws Error.
std::vector<Argument> bindArguments(const Program& program, const Call& call, const KernelFacts& kernel,
                                    const DeviceTraits& traits);

/// Writes a value as the argument's type. Throws Error if an integer type cannot hold it.
void storeValue(const Value& value, const Argument& argument, ArgumentBytes& to);

} // namespace osgCuda::detail
