#pragma once

#include "ptx/Translate.h"

namespace osgCuda::detail::ptx {

/// The text that starts at an offset among the module's variables.
std::string literalAt(const Module& module, std::size_t offset);

/// What a call of printf prints.
std::string formatLine(const Module& module, const Report::Line& line);

} // namespace osgCuda::detail::ptx
