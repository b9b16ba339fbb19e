#pragma once

#include <map>
#include <string>

namespace osgCuda::detail {

/// The files of kernels/, by the name that includes them. The build generates the definition.
const std::map<std::string, const char*>& embeddedFiles();

} // namespace osgCuda::detail
