#pragma once

#include "ptx/Module.h"

namespace osgCuda::detail::ptx {

/// Reads any instruction, known or not. `name` stands for the text in messages. Throws Error.
Module parse(std::string_view text, const std::string& name);

} // namespace osgCuda::detail::ptx
