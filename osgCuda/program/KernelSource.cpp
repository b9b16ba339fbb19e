#include "program/KernelSource.h"

#include "base/Errors.h"

#include <algorithm>
#include <iomanip>

#include <fmt/ostream.h>

namespace osgCuda::detail {

std::string expressionOf(const std::string& kernel)
{
    const std::size_t open = kernel.find('(');
    return open == std::string::npos
               ? kernel
               : fmt::format("static_cast<void (*){}>({})", kernel.substr(open), kernel.substr(0, open));
}

std::string lineDirective(const Origin& origin)
{
    std::string file = origin.file.empty() ? "kernel" : origin.file;
    // A line break in a path must not end the directive and become code.
    std::replace_if(
        file.begin(), file.end(), [](char c) { return c == '\n' || c == '\r'; }, '?');
    return fmt::format("\n#line {} {}\n", std::max(origin.line, 1), fmt::streamed(std::quoted(file)));
}

} // namespace osgCuda::detail
