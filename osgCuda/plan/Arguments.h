#pragma once

#include "plan/Plan.h"

namespace osgCuda::detail {

/// Room for any value; the largest is 16 doubles.
struct alignas(16) ArgumentBytes : std::array<unsigned char, 128>
{
};

/// Matches the operands of a specialized program's call with its kernel's parameters. Throws Error.
void bindArguments(Launch& launch, const Program& program, const Call& call, const KernelFacts& kernel,
                   const DeviceTraits& traits);

/// Writes a value as the argument's type. Throws Error if an integer type cannot hold it.
void storeValue(const Value& value, const Argument& argument, unsigned char* to);

} // namespace osgCuda::detail
