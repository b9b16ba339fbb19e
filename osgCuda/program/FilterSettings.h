// The built-in filters as the user declares them: their names, settings and limits. FilterKernels has how they run.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// The buffer that a filter writes if none is declared; nothing for any other pass.
std::optional<Pipeline::Buffer> defaultBufferOf(const Pass::Spec& pass, const Program& program, const Scope& scope);

/// Checks a filter pass, and fills in its entries. Throws Error.
void resolveFilter(Call& call, const Program& program);

/// Throws Error if a parameter has a value that one of the filters cannot take.
void checkSettings(const Program& program, const std::vector<Value>& parameters);

/// Throws Error if a filter cannot write its buffer, once that has its count.
void checkFilterBuffer(const Call& call, const Program& program);

/// Every key that some filter takes.
const std::vector<std::string>& settingKeys();

/// Whether the setting is true or false.
inline bool isSwitch(const std::string& key)
{
    return key == "inverse" || key == "inclusive" || key == "descending";
}

} // namespace osgCuda::detail
