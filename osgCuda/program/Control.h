// A pass's `repeat`, `swap`, `when` and `once`. All of these throw Error.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

void resolveControl(Block& block, const Pass::Spec& pass, const Program& program, const Scope& scope);
/// Once the calls are resolved: tells each block what it writes, and makes that last if it runs once.
void closeBlocks(Program& program);

/// The parameters that decide what runs, or the size of something.
std::vector<Operand> controlsOf(const Program& program);
/// How often a block runs when it is reached, `once` aside.
unsigned runsOf(const Block& block, const std::vector<Value>& parameters);
/// Refuses counts that are no whole numbers, or too large together.
void checkRepeats(const Program& program, const std::vector<Value>& parameters);

} // namespace osgCuda::detail
