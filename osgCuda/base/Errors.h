#pragma once

#include <osgCuda/Error.h>

#include <fmt/format.h>

#include <optional>
#include <string>

namespace osgCuda::detail {

/// The user's input is wrong.
template <class... Values>
[[noreturn]] void refuse(const Origin& origin, fmt::format_string<Values...> cause, Values&&... values)
{
    throw Error(Error::Kind::Input, fmt::format(cause, std::forward<Values>(values)...), origin);
}

/// The input may be right, but running it failed.
template <class... Values> [[noreturn]] void fail(fmt::format_string<Values...> cause, Values&&... values)
{
    throw Error(Error::Kind::Runtime, fmt::format(cause, std::forward<Values>(values)...));
}

/// What `work` throws, as an Error.
template <class Work> std::optional<Error> errorOf(Work work)
{
    try {
        work();
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    } catch (const std::exception& exception) {
        return Error(Error::Kind::Runtime, std::string("osgCuda: ") + exception.what());
    }
}

/// An error in a nested pipeline, with the place that nests it on a further line.
inline Error includedFrom(const Error& error, const Origin& origin)
{
    const std::string note = Error(error.kind(), "the pipeline is included here", origin).what();
    const std::string cause = error.what();
    return cause.find(note) != std::string::npos ? error : Error(error.kind(), cause + "\n" + note);
}

constexpr const char* tooManyDigits =
    " would be rounded, since numbers pass as doubles; put it in a .npy or the kernel";

constexpr const char* saveAsUtf8 = "; save the file as UTF-8, not UTF-16 or a code page";

/// "a, b, c"
template <class Names> std::string listed(const Names& names)
{
    return fmt::to_string(fmt::join(names, ", "));
}

} // namespace osgCuda::detail
