#include "base/Errors.h"

namespace osgCuda {
namespace {

std::string placeOf(const Origin& origin)
{
    if (origin.file.empty())
        return {};
    return origin.line > 0 ? fmt::format("{}:{}: ", origin.file, origin.line) : origin.file + ": ";
}

} // namespace

Error::Error(Kind kind, const std::string& cause, const Origin& origin)
    : std::runtime_error(placeOf(origin) + cause), _kind(kind)
{
}

} // namespace osgCuda
