#pragma once

#include <osgCuda/Error.h>

#include <locale>
#include <sstream>
#include <string>

namespace osgCuda::detail {

/// The parts as one string, whatever the application's locale.
template <class... Parts> std::string text(const Parts&... parts)
{
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    stream.precision(12);
    (stream << ... << parts);
    return stream.str();
}

/// The user's input is wrong.
template <class... Parts> [[noreturn]] void refuse(const Origin& origin, const Parts&... parts)
{
    throw Error(Error::Kind::Input, text(parts...), origin);
}

/// The input may be right, but running it failed.
template <class... Parts> [[noreturn]] void fail(const Parts&... parts)
{
    throw Error(Error::Kind::Runtime, text(parts...));
}

/// "a, b, c"
template <class Names> std::string listed(const Names& names)
{
    std::string list;
    for (const auto& name : names)
        list += text(list.empty() ? "" : ", ", name);
    return list;
}

} // namespace osgCuda::detail
